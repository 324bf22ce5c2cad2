/*
 * slurm_job.h
 *	  One cell of a job array, on a node.
 */
#ifndef REMOTE_SLURM_JOB_H
#define REMOTE_SLURM_JOB_H

#include "common/base.h"

/* Measures this task's cell, and writes the result to the shared "dir". */
extern bool slurm_job_run(const char *dir, GError **error);

/* Makes a new PGDYNO_HOME on the node's own disk, and returns it. */
extern char *slurm_job_make_home(GError **error);

#endif /* REMOTE_SLURM_JOB_H */
