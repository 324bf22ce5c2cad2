/*
 * runner.c
 *	  This machine as a station, and sending errands to any.
 */
#include "measure/runner.h"

#include <sys/resource.h>

#include "common/command.h"
#include "common/console.h"
#include "common/json.h"
#include "measure/cell_run.h"
#include "measure/method.h"
#include "store/machine.h"

/* For everything but the clients' sockets */
#define SPARE_FILES 64

#define MOST_TRIES 3

typedef struct Here
{
	Station station;
	Rig *rig; /* made at need, since it waits for the machine */
} Here;

void
errand_clear(Errand *errand)
{
	g_clear_pointer(&errand->unprofiled, g_free);
}

static Rig *
rig_of(Station *station, GError **error)
{
	Here *here = (Here *) station;

	if (!here->rig)
		here->rig = rig_new(error);
	return here->rig;
}

static json_t *
describe(Station *station, GError **error)
{
	const Rig *rig = rig_of(station, error);

	return rig ? machine_describe(rig->scratch->dir) : NULL;
}

/* The driver keeps two descriptors for each connection. */
static bool
allow_open_files(const Cell *cell, GError **error)
{
	rlim_t needed = (rlim_t) 2 * cell->clients * cell->nsides + SPARE_FILES;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed)
		return true;
	limit.rlim_cur = needed;
	return setrlimit(RLIMIT_NOFILE, &limit) == 0 ||
		   refuse(error,
				  "%d clients need %ju open files, and the limit is %ju" HINT
				  "raise it with ulimit -Hn, or use fewer clients",
				  cell->clients, (uintmax_t) needed,
				  (uintmax_t) limit.rlim_max);
}

static json_t *
choose(const Rig *rig, Errand *errand, GError **error)
{
	g_autoptr(json_t) description = json_object();

	datasets_limit(rig->datasets, errand->cell->most_datasets);
	return method_choose(rig, errand->cell, &errand->method, description,
						 &errand->culprit, error)
			   ? g_steal_pointer(&description)
			   : NULL;
}

static json_t *
visit(const Rig *rig, Errand *errand, GError **error)
{
	g_auto(Round) round = round_draw(errand->cell, &errand->method);
	json_t *answer;

	if (errand->seed != 0)
		round.seed = errand->seed;
	answer = (errand->kind == ERRAND_PLANS ? visit_plans
										   : visit_run)(rig, &round, error);
	errand->culprit = round.culprit;
	if (round.unprofiled)
		errand->unprofiled = g_strdup(round.unprofiled->message);
	return answer;
}

/* The user wrote it for a shell. */
static bool
prepare_machine(const char *command, double timeout, GError **error)
{
	if (command_run(&(Command){.argv = ARGV("sh", "-c", command),
							   .merge_output = true,
							   .timeout = timeout},
					NULL, error))
		return true;
	return error_append(error, HINT "that was to prepare the machine: %s",
						command);
}

static json_t *
take_turn(const Rig *rig, Errand *errand, GError **error)
{
	const char *command = errand->cell->sides[0].prepare;
	g_autoptr(json_t) description = NULL;
	g_autoptr(json_t) samples = NULL;

	if ((command &&
		 !prepare_machine(command, method_patience(&errand->method), error)) ||
		!(description = choose(rig, errand, error)) ||
		!(samples = visit(rig, errand, error)))
		return NULL;
	return json_pack("{s:O, s:O, s:o}", "description", description, "sample",
					 json_array_get(samples, 0), "machine",
					 machine_describe(rig->scratch->dir));
}

static json_t *
perform(Station *station, Errand *errand, GError **error)
{
	const Rig *rig = rig_of(station, error);
	json_t *answer;

	if (!rig || !allow_open_files(errand->cell, error))
		return NULL;
	answer = (errand->kind == ERRAND_CHOOSE ? choose
			  : errand->kind == ERRAND_TURN ? take_turn
											: visit)(rig, errand, error);
	if (!answer)
		home_check_space(error);
	return answer;
}

static void
here_free(Station *station)
{
	Here *here = (Here *) station;

	g_clear_pointer(&here->rig, rig_free);
	g_free(here);
}

Station *
station_here(void)
{
	Here *here = g_new0(Here, 1);

	here->station = (Station){describe, perform, here_free};
	return &here->station;
}

static bool
note_incident(const StoredCell *stored, const Errand *errand,
			  const GError *loss, GError **error)
{
	const char *kernel = errand->cell->sides[0].kernel;
	g_autofree char *text = g_strdup_printf(
		"%.*s%s%s", (int) strcspn(loss->message, "\n"), loss->message,
		kernel ? ", under the kernel " : "", kernel ? kernel : "");

	console_warn("%s", text);
	json_append_at(stored->record, "incidents", json_string(text));
	return store_update_cell(stored, error);
}

/* The outcome of a lost errand is never seen, so trying again selects none. */
json_t *
station_ask(Station *station, Errand *errand, const StoredCell *stored,
			GError **error)
{
	for (int tries = 1;; tries++)
	{
		g_autoptr(GError) problem = NULL;
		json_t *answer;

		errand->culprit = -1;
		if ((answer = station->perform(station, errand, &problem)))
			return answer;
		if (error_is(problem, DYNO_ERROR_LOST) &&
			!note_incident(stored, errand, problem, error))
			return NULL;
		if (!error_is(problem, DYNO_ERROR_LOST) || tries == MOST_TRIES)
		{
			if (error_is(problem, DYNO_ERROR_LOST))
				g_prefix_error(&problem, "%d times in a row, ", tries);
			g_propagate_error(error, g_steal_pointer(&problem));
			return NULL;
		}
	}
}
