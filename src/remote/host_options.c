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
host_options_check(HostOptions *options, GError **error)
{
	options->boot_timeout = BOOT_TIMEOUT;
	options->hook_timeout = HOOK_TIMEOUT;
	if (options->slurm && options->host)
		return refuse(error, "--slurm and --host cannot be used together") ||
			   error_hint(error, "give only one of them");
	if (options->detach && !options->slurm)
		return refuse(error, "--detach requires --slurm");
	if ((options->boot_hook || options->boot_timeout_text) && !options->host)
		return refuse(error, "--boot-hook and --boot-timeout require --host") ||
			   error_hint(error,
						  "pgdyno never reboots the machine that it runs on");
	if (options->hook_timeout_text && !options->boot_hook)
		return refuse(error, "--hook-timeout requires --boot-hook");
	if (options->host && (!g_utf8_validate(options->host, -1, NULL) ||
						  !text_matches("^[^-\\s]\\S{0,79}\\z", options->host)))
		return refuse(error, "\"%s\" is not a host", options->host) ||
			   error_hint(
				   error,
				   "give it as you would to ssh, as in user@machine, in at "
				   "most 80 characters");
	if (options->boot_hook && !split_words(options->boot_hook, "--boot-hook",
										   &options->hook_words, error))
		return false;
	if (options->boot_hook && !command_exists(options->hook_words[0]))
		return refuse(error,
					  "the boot hook \"%s\" is missing, or cannot be run",
					  options->hook_words[0]);
	return (!options->slurm || !*options->slurm ||
			split_words(options->slurm, "--slurm", &options->sbatch_words,
						error)) &&
		   (!options->boot_timeout_text ||
			text_to_seconds(options->boot_timeout_text, &options->boot_timeout,
							error)) &&
		   (!options->hook_timeout_text ||
			text_to_seconds(options->hook_timeout_text, &options->hook_timeout,
							error));
}

void
host_options_clear(HostOptions *options)
{
	g_free(options->host);
	g_free(options->boot_hook);
	g_free(options->boot_timeout_text);
	g_free(options->hook_timeout_text);
	g_free(options->slurm);
	g_strfreev(options->hook_words);
	g_strfreev(options->sbatch_words);
}

static SshHost
ssh_host_of(const HostOptions *options)
{
	return (SshHost){.name = options->host,
					 .boot_timeout = options->boot_timeout,
					 .boot_hook = (const char *const *) options->hook_words,
					 .hook_timeout = options->hook_timeout,
					 .repo = options->repo};
}

json_t *
host_options_capacity(const HostOptions *options, GError **error)
{
	SshHost host = ssh_host_of(options);

	if (options->slurm)
		return slurm_capacity((const char *const *) options->sbatch_words,
							  error);
	return options->host ? ssh_runner_capacity(&host, error)
						 : machine_capacity(error);
}

Runner *
host_options_runner(const HostOptions *options)
{
	SshHost host = ssh_host_of(options);

	return options->host ? ssh_runner_new(&host) : runner_local();
}

json_t *
host_options_run(const HostOptions *options, const Experiment *experiment,
				 GError **error)
{
	g_autoptr(Runner) runner = NULL;
	g_autoptr(SlurmArray) array = NULL;

	if (!options->slurm)
		return loop_run(experiment, runner = host_options_runner(options),
						error);
	if (!(array = slurm_array_begin(experiment,
									(const char *const *) options->sbatch_words,
									error)) ||
		!slurm_array_submit(array, error) ||
		(!options->detach && !slurm_array_wait(array, error)))
		return NULL;
	return slurm_array_result(array, error);
}
