/*
 * slurm_commands.h
 *	  Whole commands of pgdyno, run as the jobs of a Slurm array.
 */
#ifndef REMOTE_SLURM_COMMANDS_H
#define REMOTE_SLURM_COMMANDS_H

#include "remote/host_options.h"

/*
 * "commands" has an array of arguments for each job.  If an array of that name
 * is under way already, that goes on instead.  Returns the result of each job,
 * or with --detach none at all if some job has not ended.
 */
extern json_t *slurm_commands_run(const char *name, const json_t *commands,
								  const HostOptions *options, GError **error);

/* Once the results are stored */
extern bool slurm_commands_remove(const char *name, GError **error);

/* In a job: runs its command, and writes the result to the shared "dir". */
extern bool slurm_commands_run_job(const char *dir, GError **error);

#endif /* REMOTE_SLURM_COMMANDS_H */
