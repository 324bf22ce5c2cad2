/*
 * host_options.h
 *	  Where a command measures: here, on another machine, or on Slurm's nodes.
 */
#ifndef REMOTE_HOST_OPTIONS_H
#define REMOTE_HOST_OPTIONS_H

#include "measure/runner.h"

typedef struct HostOptions
{
	/* As the user gave them; each may be NULL */
	char *host;
	char *boot_hook;
	char *boot_timeout_text;
	char *hook_timeout_text;
	char *slurm;
	gboolean detach;
	const char *repo; /* for the boot hook; borrowed */

	/* The same, once host_options_check() has read them */
	double boot_timeout;
	double hook_timeout;
	char **hook_words;
	char **sbatch_words;
} HostOptions;

extern bool host_options_check(HostOptions *options, GError **error);
extern void host_options_clear(HostOptions *options);

/*
 * The machine_capacity() of the machine that will measure.  Fails if that
 * machine cannot be reached.
 */
extern json_t *host_options_capacity(const HostOptions *options,
									 GError **error);

/* A local or an ssh runner.  Slurm has no runner. */
extern Runner *host_options_runner(const HostOptions *options);

/*
 * Carries out an experiment, and returns its result as read back from the
 * store.  With --detach, the result is unfinished.
 */
extern json_t *host_options_run(const HostOptions *options,
								const Experiment *experiment, GError **error);

#endif /* REMOTE_HOST_OPTIONS_H */
