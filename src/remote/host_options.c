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
venue_check(Venue *venue, GError **error)
{
	venue->boot_timeout = BOOT_TIMEOUT;
	venue->hook_timeout = HOOK_TIMEOUT;
	if (venue->slurm && venue->host)
		return refuse(error, "--slurm and --host each say where to measure" HINT
							 "give one of them");
	if (venue->detach && !venue->slurm)
		return refuse(error, "--detach goes with --slurm");
	if ((venue->boot_hook || venue->boot_timeout_text) && !venue->host)
		return refuse(error,
					  "--boot-hook and --boot-timeout go with --host" HINT
					  "pgdyno never reboots the machine that it runs on");
	if (venue->hook_timeout_text && !venue->boot_hook)
		return refuse(error, "--hook-timeout goes with --boot-hook");
	if (venue->host && (!g_utf8_validate(venue->host, -1, NULL) ||
						!text_matches("^[^-\\s]\\S{0,79}\\z", venue->host)))
		return refuse(error,
					  "\"%s\" is not a host" HINT
					  "give it as you would to ssh, as in user@machine, in at "
					  "most 80 characters",
					  venue->host);
	if (venue->boot_hook && !split_words(venue->boot_hook, "--boot-hook",
										 &venue->hook_words, error))
		return false;
	if (venue->boot_hook && !command_exists(venue->hook_words[0]))
		return refuse(error,
					  "the boot hook \"%s\" is missing, or cannot be run",
					  venue->hook_words[0]);
	return (!venue->slurm || !*venue->slurm ||
			split_words(venue->slurm, "--slurm", &venue->sbatch_words,
						error)) &&
		   (!venue->boot_timeout_text ||
			text_to_seconds(venue->boot_timeout_text, &venue->boot_timeout,
							error)) &&
		   (!venue->hook_timeout_text ||
			text_to_seconds(venue->hook_timeout_text, &venue->hook_timeout,
							error));
}

void
venue_clear(Venue *venue)
{
	g_free(venue->host);
	g_free(venue->boot_hook);
	g_free(venue->boot_timeout_text);
	g_free(venue->hook_timeout_text);
	g_free(venue->slurm);
	g_strfreev(venue->hook_words);
	g_strfreev(venue->sbatch_words);
}

json_t *
venue_room(const Venue *venue, GError **error)
{
	return venue->slurm
			   ? slurm_room((const char *const *) venue->sbatch_words, error)
		   : venue->host ? target_room(venue, error)
						 : machine_room(error);
}

Station *
venue_station(const Venue *venue)
{
	return venue->host ? target_new(venue) : station_here();
}

json_t *
venue_run(const Venue *venue, const Plan *plan, GError **error)
{
	g_autoptr(Station) station = NULL;
	g_autoptr(Campaign) campaign = NULL;

	if (!venue->slurm)
		return loop_run(plan, station = venue_station(venue), error);
	if (!(campaign = campaign_begin(
			  plan, (const char *const *) venue->sbatch_words, error)) ||
		!campaign_submit(campaign, error) ||
		(!venue->detach && !campaign_wait(campaign, error)))
		return NULL;
	return campaign_result(campaign, error);
}
