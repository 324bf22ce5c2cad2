/*
 * host_options.c
 *	  Where a command measures: here, on another machine, or on Slurm's nodes.
 */
#include "remote/host_options.h"

#include "common/command.h"
#include "common/text.h"
#include "measure/loop.h"
#include "remote/slurm.h"
#include "remote/slurm_array.h"
#include "remote/ssh_runner.h"
#include "store/machine.h"

#define BOOT_TIMEOUT 600.0

/* Enough to build a distribution's kernel on a small machine */
#define HOOK_TIMEOUT (6 * 3600.0)

static bool
split_words(const char *text, const char *option, char ***words, GError **error)
{
	g_autoptr(GError) problem = NULL;

	return g_shell_parse_argv(text, NULL, words, &problem) ||
		   refuse(error, "%s cannot be split into words: %s", option,
				  problem->message);
}

bool
host_options_check(HostOptions *where, GError **error)
{
	where->boot_timeout = BOOT_TIMEOUT;
	where->hook_timeout = HOOK_TIMEOUT;
	if (where->slurm && where->host)
		return refuse(error, "--slurm and --host each say where to measure") ||
			   error_hint(error, "give one of them");
	if (where->detach && !where->slurm)
		return refuse(error, "--detach goes with --slurm");
	if ((where->boot_hook || where->boot_timeout_text) && !where->host)
		return refuse(error, "--boot-hook and --boot-timeout go with --host") ||
			   error_hint(error,
						  "pgdyno never reboots the machine that it runs on");
	if (where->hook_timeout_text && !where->boot_hook)
		return refuse(error, "--hook-timeout goes with --boot-hook");
	if (where->host && (!g_utf8_validate(where->host, -1, NULL) ||
						!text_matches("^[^-\\s]\\S{0,79}\\z", where->host)))
		return refuse(error, "\"%s\" is not a host", where->host) ||
			   error_hint(
				   error,
				   "give it as you would to ssh, as in user@machine, in at "
				   "most 80 characters");
	if (where->boot_hook && !split_words(where->boot_hook, "--boot-hook",
										 &where->hook_words, error))
		return false;
	if (where->boot_hook && !command_exists(where->hook_words[0]))
		return refuse(error,
					  "the boot hook \"%s\" is missing, or cannot be run",
					  where->hook_words[0]);
	return (!where->slurm || !*where->slurm ||
			split_words(where->slurm, "--slurm", &where->sbatch_words,
						error)) &&
		   (!where->boot_timeout_text ||
			text_to_seconds(where->boot_timeout_text, &where->boot_timeout,
							error)) &&
		   (!where->hook_timeout_text ||
			text_to_seconds(where->hook_timeout_text, &where->hook_timeout,
							error));
}

void
host_options_clear(HostOptions *where)
{
	g_free(where->host);
	g_free(where->boot_hook);
	g_free(where->boot_timeout_text);
	g_free(where->hook_timeout_text);
	g_free(where->slurm);
	g_strfreev(where->hook_words);
	g_strfreev(where->sbatch_words);
}

json_t *
host_options_capacity(const HostOptions *where, GError **error)
{
	return where->slurm ? slurm_capacity(
							  (const char *const *) where->sbatch_words, error)
		   : where->host ? ssh_runner_capacity(where, error)
						 : machine_capacity(error);
}

Runner *
host_options_runner(const HostOptions *where)
{
	return where->host ? ssh_runner_new(where) : runner_local();
}

json_t *
host_options_run(const HostOptions *where, const Experiment *experiment,
				 GError **error)
{
	g_autoptr(Runner) runner = NULL;
	g_autoptr(SlurmArray) slurm_array = NULL;

	if (!where->slurm)
		return loop_run(experiment, runner = host_options_runner(where), error);
	if (!(slurm_array = slurm_array_begin(
			  experiment, (const char *const *) where->sbatch_words, error)) ||
		!slurm_array_submit(slurm_array, error) ||
		(!where->detach && !slurm_array_wait(slurm_array, error)))
		return NULL;
	return slurm_array_result(slurm_array, error);
}
