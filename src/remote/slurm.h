/*
 * slurm.h
 *	  Running sbatch, squeue, scancel and scontrol.
 *
 * Jobs are looked up by name, not by job id.  An id would be lost if we died
 * between submitting the job and storing its id.
 */
#ifndef REMOTE_SLURM_H
#define REMOTE_SLURM_H

#include "common/base.h"

/* NFS may hide a new file for a minute, and a controller may be restarting. */
#define SLURM_LAG_SECONDS 90.0

/* "options" are the user's for sbatch, and may be NULL. */

/* The machine_capacity() of the node that Slurm would give a job now */
extern json_t *slurm_capacity(const char *const *options, GError **error);

/* Submits "script" of "dir" as an array with these "tasks", such as "0,4,5". */
extern bool slurm_submit(const char *name, const char *dir, const char *script,
						 const char *tasks, const char *const *options,
						 GError **error);

/* By task, the state of its latest job, for as long as Slurm remembers it */
extern json_t *slurm_states(const char *name, GError **error);

/* The same, from squeue's output */
extern json_t *slurm_read_states(const char *output);

/* Will a job in this state, which may be NULL, not run any more? */
extern bool slurm_has_ended(const char *state);

/* Sleeps between two looks at the queue, for longer as the wait goes on. */
extern bool slurm_pause(double waited, GError **error);

extern bool slurm_cancel(const char *name, GError **error);

/* In a job: the task's number, or -1 */
extern int slurm_task(void);

/* In a job: its "id", its "node", and its "restarts" */
extern json_t *slurm_describe_job(void);

#endif /* REMOTE_SLURM_H */
