/*
 * runner.c
 *	  This machine as a runner, and sending requests to any.
 */
#include "measure/runner.h"

#include <sys/resource.h>

#include "common/command.h"
#include "common/console.h"
#include "common/json.h"
#include "measure/cell_run.h"
#include "measure/count_round.h"
#include "measure/method.h"
#include "measure/wal_run.h"
#include "store/machine.h"

/* For everything but the clients' sockets */
#define SPARE_FILES 64

#define MOST_TRIES 3

typedef struct LocalRunner
{
	Runner runner;
	Workspace *workspace; /* made at need, since it waits for the machine */
} LocalRunner;

void
run_request_clear(RunRequest *run)
{
	g_clear_pointer(&run->unprofiled, g_free);
}

static Workspace *
workspace_of(Runner *runner, GError **error)
{
	LocalRunner *local = (LocalRunner *) runner;

	if (!local->workspace)
		local->workspace = workspace_new(error);
	return local->workspace;
}

static json_t *
describe(Runner *runner, GError **error)
{
	const Workspace *workspace = workspace_of(runner, error);

	return workspace ? machine_describe(workspace->scratch->dir) : NULL;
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
		   refuse(error, "%d clients need %ju open files, and the limit is %ju",
				  cell->clients, (uintmax_t) needed,
				  (uintmax_t) limit.rlim_max) ||
		   error_hint(error, "raise it with ulimit -Hn, or use fewer clients");
}

static json_t *
choose(const Workspace *workspace, RunRequest *run, GError **error)
{
	g_autoptr(json_t) description = json_object();

	datasets_limit(workspace->datasets, run->cell->most_datasets);
	return method_choose(workspace, run->cell, &run->method, description,
						 &run->failed_side, error)
			   ? g_steal_pointer(&description)
			   : NULL;
}

static json_t *
run_cell(const Workspace *workspace, RunRequest *run, GError **error)
{
	g_auto(CellRun) round = cell_run_randomize(run->cell, &run->method);
	bool reads_wal = run->method.load_transactions > 0;
	json_t *answer;

	if (run->seed != 0)
		round.seed = run->seed;
	if (run->kind == RUN_QUERY_PLANS && reads_wal)
	{
		fail(error, "reading WAL runs no queries");
		return NULL;
	}
	answer = (run->kind == RUN_QUERY_PLANS ? cell_run_query_plans
			  : reads_wal				   ? wal_run_measure
						  : cell_run_measure)(workspace, &round, error);
	run->failed_side = round.failed_side;
	if (round.unprofiled)
		run->unprofiled = error_text(round.unprofiled);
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
	return error_hint(
		error, "the command that was to prepare the machine is: %s", command);
}

static json_t *
run_side_alone(const Workspace *workspace, RunRequest *run, GError **error)
{
	const char *command = run->cell->sides[0].prepare;
	g_autoptr(json_t) description = NULL;
	g_autoptr(json_t) samples = NULL;

	if ((command && !prepare_machine(
						command, method_setup_timeout(&run->method), error)) ||
		!(description = choose(workspace, run, error)) ||
		!(samples = run_cell(workspace, run, error)))
		return NULL;
	return json_pack("{s:O, s:O, s:o}", "description", description, "sample",
					 json_array_get(samples, 0), "machine",
					 machine_describe(workspace->scratch->dir));
}

static json_t *
perform(Runner *runner, RunRequest *run, GError **error)
{
	const Workspace *workspace = workspace_of(runner, error);
	json_t *answer;

	if (!workspace || !allow_open_files(run->cell, error))
		return NULL;
	if (run->method.kind == METHOD_COUNTS)
		workspace_stop_servers(workspace);
	if (run->kind == RUN_CHOOSE_METHOD)
		answer = choose(workspace, run, error);
	else if (run->method.kind == METHOD_COUNTS)
		answer = count_round_run(workspace, run->cell, &run->method,
								 &run->failed_side, error);
	else if (run->kind == RUN_SIDE_ALONE)
		answer = run_side_alone(workspace, run, error);
	else
		answer = run_cell(workspace, run, error);
	if (!answer)
		home_check_space(error);
	return answer;
}

static void
local_free(Runner *runner)
{
	LocalRunner *local = (LocalRunner *) runner;

	g_clear_pointer(&local->workspace, workspace_free);
	g_free(local);
}

Runner *
runner_local(void)
{
	LocalRunner *local = g_new0(LocalRunner, 1);

	local->runner = (Runner){describe, perform, local_free};
	return &local->runner;
}

static bool
note_incident(const StoredCell *stored, const RunRequest *run,
			  const GError *loss, GError **error)
{
	const char *kernel = run->cell->sides[0].kernel;
	g_autofree char *text = g_strdup_printf("%s%s%s", loss->message,
											kernel ? ", under the kernel " : "",
											kernel ? kernel : "");

	console_warn("%s", text);
	json_append_at(stored->record, "incidents", json_string(text));
	return store_update_cell(stored, error);
}

/* The outcome of a lost request is never seen, so trying again selects none. */
json_t *
runner_ask(Runner *runner, RunRequest *run, const StoredCell *stored,
		   GError **error)
{
	for (int tries = 1;; tries++)
	{
		g_autoptr(GError) problem = NULL;
		json_t *answer;

		run->failed_side = -1;
		if ((answer = runner->perform(runner, run, &problem)))
			return answer;
		if (error_is(problem, DYNO_ERROR_LOST) &&
			!note_incident(stored, run, problem, error))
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
