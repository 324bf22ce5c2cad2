/*
 * option_words.c
 *	  Turning parsed options back into the words of a command.
 */
#include "cmd/option_words.h"

#include "common/json.h"

static void
add_flag(json_t *words, const char *option, bool is_set)
{
	if (is_set)
		json_append_printf(words, "%s", option);
}

static void
add_value(json_t *words, const char *option, const char *value)
{
	if (!value)
		return;
	json_append_printf(words, "%s", option);
	json_append_printf(words, "%s", value);
}

static void
add_values(json_t *words, const char *option, char *const *values)
{
	for (; values && *values; values++)
		add_value(words, option, *values);
}

json_t *
option_words(const WorkOptions *work, const MeasureOptions *measure,
			 const BuildOptions *build)
{
	const HostOptions *where = &measure->where;
	json_t *words = json_array();

	add_values(words, "-w", work->names);
	add_values(words, "--suite", work->suites);
	add_values(words, "--script", work->sources.scripts);
	add_values(words, "-c", work->sources.queries);
	add_values(words, "--queries", work->sources.query_dirs);
	add_values(words, "--job", work->sources.jobs);
	add_values(words, "--program", work->sources.programs);
	add_values(words, "--setup", work->sources.setups);
	add_values(words, "--before", work->sources.befores);
	add_values(words, "--initdb-arg", work->initdb_args);
	add_flag(words, "--plan-only", work->plan_only);
	add_flag(words, "--connect", work->connect);
	add_value(words, "--auth", work->auth);
	add_value(words, "--rate", work->rate);
	add_value(words, "--latency-limit", work->latency_limit);
	add_value(words, "--max-tries", work->max_tries);
	add_value(words, "--measure", work->measured);
	add_value(words, "--transactions", work->transactions);
	add_value(words, "--standby", work->standby);
	add_value(words, "--clients", work->clients);
	add_value(words, "--protocol", work->protocol);
	add_values(words, "-D", work->definitions);
	add_values(words, "--sweep", work->sweeps);
	add_flag(words, "--explain", work->explain);
	add_flag(words, "--steady", work->steady);
	add_value(words, "--method", work->method_name);
	add_value(words, "--driver", work->driver);
	add_value(words, "--pin", work->pin);
	add_flag(words, "--no-relink", work->no_relink);
	add_value(words, "--round", work->round);
	add_value(words, "--timeout", work->timeout);

	add_values(words, "--set", measure->assignments);
	add_value(words, "--host", where->host);
	add_value(words, "--boot-timeout", where->boot_timeout_text);
	add_value(words, "--boot-hook", where->boot_hook);
	add_value(words, "--hook-timeout", where->hook_timeout_text);

	add_flag(words, "--assert", build->assertions);
	add_value(words, "--cflags", build->cflags);
	add_values(words, "--configure-arg", build->configure_args);
	add_value(words, "--build-system", build->build_system);
	add_values(words, "--patch", build->patches);
	add_values(words, "--extension", build->extensions);
	add_value(words, "--repo", build->repo);
	add_flag(words, "--instrument", build->instrument);
	add_values(words, "--leave-out", build->leave_out);
	add_value(words, "--tarball", build->fetch.tarball);
	add_flag(words, "--accept-minor", build->fetch.accept_minor);
	return words;
}
