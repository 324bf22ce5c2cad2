/*
 * slurm_dir.h
 *	  The shared directory of a job array; doc/slurm.md lists what it holds.
 */
#ifndef REMOTE_SLURM_DIR_H
#define REMOTE_SLURM_DIR_H

#include "workload/experiment.h"

#define SLURM_DIR_FILE "orders.json"
#define SLURM_DIR_FORMAT 1
#define SLURM_DIR_SCRIPT "job.sh"

/* Where such directories are made */
extern char *slurm_dir_parent(GError **error);

/* Fills a new directory with all that the jobs of an experiment need. */
extern bool slurm_dir_write(const char *dir, const Experiment *experiment,
							GError **error);

/* The paths of the result and the log of a cell's job */
extern char *slurm_dir_result(const char *dir, size_t cell);
extern char *slurm_dir_log(const char *dir, size_t cell);

#endif /* REMOTE_SLURM_DIR_H */
