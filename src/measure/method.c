/*
 * method.c
 *	  Choosing between slices and whole runs, and the length of each.
 *
 * The trial round never counts, so the choice cannot select for a result.
 * doc/method.md gives the reasons for these rules.
 */
#include "measure/method.h"

#include <math.h>

#include "common/console.h"
#include "common/json.h"
#include "common/text.h"
#include "measure/cell_run.h"
#include "measure/counter.h"
#include "measure/wal_load.h"
#include "store/records.h"
#include "workload/metric_table.h"

/*
 * A CPU's speed jumps within milliseconds where its core is shared, so shorter
 * slices are less noisy.  Several clients need longer to get in each other's
 * way.
 */
#define ONE_CLIENT_SLICE 0.002
#define SHORTEST_SLICE 0.01
#define LONGEST_SLICE 0.5

/* A backend exits while the next one starts, so a slice needs several. */
#define CONNECTING_SLICE 0.02

/* Clients drop out one by one as a slice ends; this keeps that part small. */
#define TRANSACTIONS_PER_SLICE 8

/*
 * Of a server's CPU time, or of the elapsed time if that is more.  More would
 * run on into the other side's slices.
 */
#define MOST_BACKGROUND 0.1

/* One burst, such as a new WAL file, can pass that mark in a brief trial. */
#define MOST_TRIALS 3

/* Seconds of work for each side */
#define TRIAL_SECONDS 0.15
#define SLICED_SECONDS 0.7
#define SLICED_WARM_UP 0.1
#define WHOLE_SECONDS 1.0
#define WHOLE_WARM_UP 0.25

/*
 * On shared servers a round costs little to set up, and only the backends are
 * new.  Many cells need many rounds before they have intervals.
 */
#define SHARED_SECONDS 0.4
#define SHARED_WARM_UP 0.01

/* A boot costs far more, and leaves the machine busy for a while. */
#define BOOTED_SECONDS 10.0
#define BOOTED_WARM_UP 2.0

/* Two timed checkpoints take this long at the shortest checkpoint_timeout. */
#define PGBENCH_STEADY_SECONDS 90.0

/* A round at a fixed rate is long enough to expect this many transactions. */
#define FEWEST_ARRIVALS 20

/* Unless --transactions says otherwise, the load of --measure takes this long.
 */
#define WAL_LOAD_SECONDS 4.0

#define LOAD_TIMEOUT 60.0
#define JOB_TIMEOUT 3600.0
#define CALLGRIND_SLOWDOWN 50

/* The worse of the sides, in each respect */
typedef struct Trial
{
	double latency;
	double background;
	bool writes;
} Trial;

static bool
describe_servers(const Workspace *workspace, const Cell *cell, double timeout,
				 json_t *description, int *failed_side, GError **error)
{
	const Method as_installed = {.timeout = timeout};
	g_auto(CellRun) round = cell_run_randomize(cell, &as_installed);
	bool is_shared = cell_run_shares_servers(&round);
	bool success = workspace_set_up(workspace, &round, error);

	*failed_side = round.failed_side;
	json_object_set_new(description, "servers", json_array());
	for (int side = 0; success && side < cell->nsides; side++)
	{
		Cluster *cluster = round.clusters[side];
		bool is_up = is_shared ? cell_run_start_server(&round, side, error)
							   : cluster_start(cluster, error);
		g_autoptr(PGconn) conn = is_up ? cluster_connect(cluster, error) : NULL;
		json_t *server = conn ? cell_run_describe_server(conn, error) : NULL;

		json_array_append_new(json_object_get(description, "servers"), server);
		if (!(success = server != NULL))
			*failed_side = side;
	}
	if (success && is_shared)
		workspace_keep_servers(workspace, &round, false);
	return success;
}

static bool
run_one_trial(const Workspace *workspace, const Cell *cell, const Method *wish,
			  Trial *trial, int *failed_side, GError **error)
{
	const Method method = {
		.kind = wish->pgbench || workload_would_run_on(cell->workload)
					? METHOD_WHOLE
					: METHOD_SLICES,
		.pgbench = wish->pgbench,
		.pin = wish->pin,
		.seconds = TRIAL_SECONDS,
		.warm_up =
			cell->workload->measured == MEASURED_LOAD ? 0 : WHOLE_WARM_UP,
		.slice = SHORTEST_SLICE,
		.timeout = wish->timeout};
	g_auto(CellRun) round = cell_run_randomize(cell, &method);
	g_autoptr(json_t) samples = cell_run_measure(workspace, &round, error);
	json_t *sample;
	size_t i;

	*failed_side = round.failed_side;
	json_array_foreach(samples, i, sample)
	{
		const json_t *metrics = sample_get(sample, metrics);

		trial->latency =
			MAX(trial->latency, cell->clients / metrics_get(metrics, tps));
		trial->background =
			fmax(trial->background, metrics_get(metrics, background_seconds) /
										fmax(metrics_get(metrics, cpu_seconds),
											 metrics_get(metrics, seconds)));
		trial->writes |= metrics_get(metrics, write_transactions) > 0;
	}
	return samples != NULL;
}

/* Whole runs can be ten times as noisy, so every trial must call for them. */
static bool
run_trial(const Workspace *workspace, const Cell *cell, const Method *wish,
		  Trial *trial, int *failed_side, GError **error)
{
	for (int tries = 1;; tries++)
	{
		*trial = (Trial){0};
		if (!run_one_trial(workspace, cell, wish, trial, failed_side, error))
			return false;
		if (trial->background <= MOST_BACKGROUND || wish->steady ||
			tries == MOST_TRIALS)
			return true;
	}
}

/* Why slices cannot or should not be used; NULL if they can. */
static char *
reason_for_whole_runs(const Cell *cell, const Method *method,
					  const Trial *trial)
{
	const char *unsupported = cell->workload->program->unsupported;

	if (unsupported)
		return g_strdup_printf("%s, which only pgbench can run", unsupported);
	if (method->pgbench)
		return g_strdup("pgbench drives the load");
	if (cell->sides[0].kernel)
		return g_strdup("each side needs its own kernel");
	if (cell->sides[0].prepare)
		return g_strdup("the machine must be prepared for each side");
	if (cell->nsides == 1)
		return g_strdup("there is one server");
	if (workload_runs_once(cell->workload))
		return g_strdup(cell->workload->measured == MEASURED_LOAD
							? "the workload is a job that runs once per round"
							: "a server can take in the same WAL only once");
	if (workload_would_run_on(cell->workload))
		return g_strdup(workload_would_run_on(cell->workload));
	if (method->kind != METHOD_AUTO)
		return method->kind == METHOD_WHOLE
				   ? g_strdup("--method whole was given")
				   : NULL;
	if (cell->workload->measured == MEASURED_DECODING)
		return NULL;
	for (int side = 0; method->steady && side < cell->nsides; side++)
		if (json_object_get(cell->sides[side].settings, SPREADING_SETTING))
			return g_strdup(SPREADING_SETTING
							" is set, and a checkpoint that is spread out "
							"cannot be interleaved");
	if (cell->clients > 1 &&
		TRANSACTIONS_PER_SLICE * trial->latency > LONGEST_SLICE)
		return g_strdup("the clients' transactions are too long to interleave");
	if (trial->background > MOST_BACKGROUND && !method->steady)
		return g_strdup_printf("background processes use %.0f%% of a server's "
							   "time, and would slow the other side down",
							   100 * trial->background);
	return NULL;
}

static char *
choose_slice(const Cell *cell, Method *method, const Trial *trial)
{
	g_autofree char *latency = text_number(1000 * trial->latency);
	double wanted = TRANSACTIONS_PER_SLICE * trial->latency;

	if (cell->workload->measured == MEASURED_DECODING)
	{
		method->slice = ONE_CLIENT_SLICE;
		return g_strdup("each decodes all of its WAL in a slice");
	}
	method->slice =
		cell->clients > 1 ? MAX(wanted, SHORTEST_SLICE) : ONE_CLIENT_SLICE;
	if (cell->workload->client_options.connect)
		method->slice = MAX(method->slice, CONNECTING_SLICE);
	return g_strdup_printf(
		"a transaction takes about %s ms on the slower side%s", latency,
		trial->latency > method->slice
			? " (the sides switch after every transaction at the earliest)"
			: "");
}

/*
 * Quick transactions get so many slices that a short round is quiet enough, and
 * it is the number of rounds that delays a verdict.
 * Writes are noisier, and need time to leave dead rows behind.
 */
static bool
suits_short_rounds(const Cell *cell, const Method *method, const Trial *trial)
{
	const Workload *workload = cell->workload;

	return method->kind == METHOD_SLICES && method->seconds == 0 &&
		   method->transactions == 0 && cell->clients == 1 &&
		   workload->measured == MEASURED_LOAD && !workload->shares_servers &&
		   !workload->client_options.connect && !workload_runs_once(workload) &&
		   !trial->writes && trial->latency < ONE_CLIENT_SLICE;
}

static void
choose_lengths(const Cell *cell, Method *method)
{
	bool sliced = method->kind == METHOD_SLICES;
	bool booted = cell->sides[0].kernel != NULL;
	bool shared = sliced && cell->workload->shares_servers &&
				  cell->workload->measured == MEASURED_LOAD;
	double rate = cell->workload->client_options.rate;

	if (workload_runs_once(cell->workload))
	{
		method->transactions = 1;
		method->seconds = method->warm_up = 0;
		return;
	}
	if (method->transactions > 0)
		method->seconds = 0;
	else if (method->seconds == 0 && rate > 0 && !booted && !method->steady)
		method->seconds = MAX(WHOLE_SECONDS, FEWEST_ARRIVALS / rate);
	else if (method->seconds == 0)
		method->seconds = shared   ? SHARED_SECONDS
						  : sliced ? SLICED_SECONDS
						  : method->pgbench && method->steady
							  ? PGBENCH_STEADY_SECONDS
						  : booted ? BOOTED_SECONDS
								   : WHOLE_SECONDS;
	if (method->warm_up == 0 && shared)
		method->warm_up = SHARED_WARM_UP;
	if (method->warm_up == 0)
		method->warm_up =
			sliced	 ? SLICED_WARM_UP
			: booted ? CLAMP(method->seconds, WHOLE_WARM_UP, BOOTED_WARM_UP)
					 : WHOLE_WARM_UP;
}

/* "use" says what the server's log is read for. */
static bool
check_log_settings(const Cell *cell, const char *use, GError **error)
{
	for (int side = 0; side < cell->nsides; side++)
		for (const char *const *name =
				 ARGV("logging_collector", "log_destination", "log_checkpoints",
					  "log_line_prefix", "log_timezone", "log_error_verbosity",
					  "log_min_messages", "lc_messages");
			 *name; name++)
			if (json_object_get(cell->sides[side].settings, *name))
				return refuse(error,
							  "%s from the server's log, so \"%s\" cannot be "
							  "set with it",
							  use, *name);
	return true;
}

/* A steady round ends when the server's log tells of enough checkpoints. */
static bool
check_steady(const Cell *cell, GError **error)
{
	if (cell->workload->is_job || cell->workload->measured != MEASURED_LOAD)
		return refuse(error, "%s is a job, which runs once per round",
					  cell->workload->name) ||
			   error_hint(error, "leave out --steady");
	return check_log_settings(cell, "--steady reads checkpoints", error);
}

/* To one significant digit, so that a repeated command tends to choose alike */
static bool
choose_load_size(const Workspace *workspace, const Cell *cell, Method *method,
				 int *failed_side, GError **error)
{
	const Workload *workload = cell->workload;
	Trial trial = {0};
	double wanted;
	double unit;

	method->load_transactions =
		workload->is_job ? 1 : workload->load_transactions;
	if (method->load_transactions > 0)
		return true;
	if (!run_one_trial(workspace, cell, method, &trial, failed_side, error))
		return false;
	wanted = fmax(WAL_LOAD_SECONDS / trial.latency, 1);
	unit = pow(10, floor(log10(wanted)));
	method->load_transactions = (int) (round(wanted / unit) * unit);
	return true;
}

/* It is part of preparing the data, and must not be charged to a round. */
static bool
write_wal(const Workspace *workspace, const Cell *cell, Method *method,
		  int *failed_side, GError **error)
{
	g_auto(CellRun) round = cell_run_randomize(cell, method);
	double bytes[MAX_SIDES];

	if (!choose_load_size(workspace, cell, method, failed_side, error))
		return false;
	if (wal_load_get(workspace, &round, bytes, error))
		return true;
	*failed_side = round.failed_side;
	return false;
}

static bool
needs_trial(const Cell *cell, const Method *method)
{
	return !cell->workload->is_job &&
		   (method->steady || (cell->nsides > 1 && !method->pgbench &&
							   !workload_would_run_on(cell->workload)));
}

void
method_fit(const Workload *workload, Method *method)
{
	method->pgbench |= workload->program->unsupported != NULL;

	/* Their backends come and go, and cannot be pinned in time. */
	if (workload->client_options.connect || workload->client_program)
		method->pin = false;
	if (method->timeout == 0)
		method->timeout = workload_timed_unit(workload) && !workload->is_query
							  ? JOB_TIMEOUT
							  : LOAD_TIMEOUT;
}

double
method_least_seconds(const Cell *cell, const Method *method)
{
	Method shortest = *method;
	double share;

	if (cell->microbench != MICROBENCH_NONE)
		return microbench_seconds(method->seconds);
	if (method->kind == METHOD_COUNTS)
		return 0;
	if (method->kind == METHOD_AUTO && cell->nsides > 1)
		shortest.kind = METHOD_SLICES;
	share = suits_short_rounds(cell, &shortest, &(Trial){0}) ? SHORT_ROUND : 1;
	choose_lengths(cell, &shortest);
	return cell->nsides * (shortest.warm_up + share * shortest.seconds);
}

Method
method_brief(const Cell *cell, const Method *method)
{
	return (Method){.kind = METHOD_WHOLE,
					.pgbench = method->pgbench,
					.seconds = cell->workload->is_job ? 0 : TRIAL_SECONDS,
					.transactions = 1,
					.load_transactions = method->load_transactions,
					.timeout = method->timeout};
}

/* No server is started, since the counts may all be in the cache. */
static bool
choose_for_counts(const Cell *cell, Method *method, json_t *description,
				  GError **error)
{
	bool has_timeout = method->timeout > 0;

	if (!counter_check_work(cell->workload, cell->clients, method, error) ||
		!counter_choose(method, error))
		return false;
	method_fit(cell->workload, method);
	if (!has_timeout && method->counter == COUNTER_CALLGRIND)
		method->timeout *= CALLGRIND_SLOWDOWN;
	cell_put(description, method, method_names[method->kind]);
	cell_put(description, counter, counter_names[method->counter]);
	cell_put(description, driver, "pgdyno");
	cell_put(description, reason, "instructions are counted");
	cell_put(description, slice, NAN);
	cell_put(description, steady, false);
	return true;
}

/* The servers were described before the method was chosen. */
static void
describe_spreading(const Cell *cell, const Method *method, json_t *description)
{
	for (int side = 0; side < cell->nsides; side++)
		if (cell_run_hastens_checkpoints(method, &cell->sides[side]))
		{
			json_put_text(
				side_get(json_array_get(json_object_get(description, "servers"),
										side),
						 in_effect),
				SPREADING_SETTING, "0");
			cell_put(description, hastened, true);
		}
}

bool
method_choose(const Workspace *workspace, const Cell *cell, Method *method,
			  json_t *description, int *failed_side, GError **error)
{
	const Workload *workload = cell->workload;
	bool reads_wal = workload->measured != MEASURED_LOAD;
	g_autofree char *reason = NULL;
	Trial trial = {0};

	if (cell->microbench != MICROBENCH_NONE)
	{
		method->seconds = microbench_seconds(method->seconds);
		cell_put(description, instrument, microbench_names[cell->microbench]);
		return true;
	}

	if (method->kind == METHOD_COUNTS)
		return choose_for_counts(cell, method, description, error);
	if ((method->steady && !check_steady(cell, error)) ||
		(reads_wal &&
		 !check_log_settings(cell, "--measure reads its progress", error)))
		return false;
	method_fit(workload, method);
	if (!describe_servers(workspace, cell, method->timeout, description,
						  failed_side, error) ||
		(reads_wal ? !write_wal(workspace, cell, method, failed_side, error)
				   : needs_trial(cell, method) &&
						 !run_trial(workspace, cell, method, &trial,
									failed_side, error)))
		return false;

	/* Work that writes nothing would wait for a checkpoint for ever. */
	if (method->steady && !trial.writes)
		console_warn(
			"%s wrote nothing in its trial round, so --steady does not apply",
			cell->label);
	method->steady &= trial.writes;
	reason = reason_for_whole_runs(cell, method, &trial);
	method->kind = reason ? METHOD_WHOLE : METHOD_SLICES;
	if (!reason)
		reason = choose_slice(cell, method, &trial);
	if (suits_short_rounds(cell, method, &trial))
		cell_put(description, ordinary_seconds, SLICED_SECONDS);
	choose_lengths(cell, method);

	cell_put(description, method, method_names[method->kind]);
	cell_put(description, driver, method->pgbench ? "pgbench" : "pgdyno");
	cell_put(description, reason, reason);
	cell_put(description, slice,
			 method->kind == METHOD_SLICES ? method->slice : NAN);
	cell_put(description, steady, method->steady);
	describe_spreading(cell, method, description);
	cell_put(description, pin,
			 method->pin && !method->pgbench &&
				 !(reads_wal && workload_runs_once(workload)));
	if (workload->program->uses_shell &&
		cell->sides[cell->nsides - 1].build->trusted)
		cell_put(description, borrows_clients, true);
	if (reads_wal)
		cell_put(description, load_transactions,
				 (double) method->load_transactions * cell->clients);
	return true;
}
