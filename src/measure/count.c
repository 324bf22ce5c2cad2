/*
 * count.c
 *	  Counting the instructions of one server, once.
 *
 * The transactions are the same every time, since the scripts' seed is fixed.
 * After a warm-up, one transaction is counted alone.  If it is long, that is
 * the result.  Otherwise it decides how many more to count.
 *
 * Queries on the server's statistics take seconds under callgrind.  So buffers,
 * WAL and allocations come from a second run of the same transactions, with no
 * counter.
 */
#include "measure/count.h"

#include "cluster/server.h"
#include "collect/allocations.h"
#include "collect/callgrind.h"
#include "collect/perf_counter.h"
#include "collect/server_stats.h"
#include "common/interrupt.h"
#include "common/process.h"
#include "driver/driver.h"
#include "measure/cell_run.h"
#include "workload/metric_table.h"
#include "workload/own_metrics.h"

#define SCRIPT_SEED 1

/* About a second's work under callgrind */
#define WANTED_INSTRUCTIONS 64e6
#define SCREENED_INSTRUCTIONS 12e6
#define MOST_TRANSACTIONS 256

/* Few sizes, so that two similar builds nearly always choose the same. */
#define SIZE_STEP 4

/* A prepared statement may switch to a generic plan on its sixth run. */
#define PREPARED_WARM_UP 6

/* The rarest script of a mix is expected to run at least this often. */
#define RUNS_OF_EACH_SCRIPT 8
#define MOST_MIXED_TRANSACTIONS 4096

#define IDLE_POLL_SECONDS 0.002
#define IDLE_WAIT_SECONDS 10.0

/* A running server, with its client and its counter */
typedef struct Counting
{
	const Method *method;
	Cluster *cluster;
	Load load;
	Driver *driver;
	PerfCounter *perf_counter; /* NULL under callgrind */
} Counting;

static void
counting_clear(Counting *counting)
{
	g_clear_pointer(&counting->driver, driver_free);
	g_clear_pointer(&counting->perf_counter, perf_counter_free);
	json_decref(counting->load.variables);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counting, counting_clear)

/* The transactions before the one that is counted alone */
static int
first_warm_up(const Workload *workload)
{
	return workload->is_job							 ? 0
		   : workload->protocol == PROTOCOL_PREPARED ? PREPARED_WARM_UP
													 : 1;
}

/* The transactions between that one and a longer count */
static int
second_warm_up(int transactions)
{
	return transactions / SIZE_STEP;
}

static double
fewest_transactions(const Program *program)
{
	double least_weight = (double) program->total_weight;

	for (guint i = 0; i < program->entries->len; i++)
	{
		int weight = g_array_index(program->entries, Entry, i).weight;

		if (weight > 0)
			least_weight = MIN(least_weight, weight);
	}
	return least_weight == (double) program->total_weight
			   ? 1
			   : RUNS_OF_EACH_SCRIPT * (double) program->total_weight /
					 least_weight;
}

static int
choose_transactions(const Workload *workload, const Method *method,
					double instructions)
{
	double wanted =
		method->screens ? SCREENED_INSTRUCTIONS : WANTED_INSTRUCTIONS;
	int transactions = 1;

	while (!workload->is_job &&
		   (transactions < fewest_transactions(workload->program) ||
			(transactions < MOST_TRANSACTIONS &&
			 SIZE_STEP * transactions * instructions <= wanted)))
		transactions *= SIZE_STEP;
	return transactions;
}

/* A process that is still starting or exiting must not be counted in part. */
static bool
await_idle_server(const Cluster *cluster, GError **error)
{
	double deadline = clock_seconds() + IDLE_WAIT_SECONDS;

	for (;;)
	{
		g_autoptr(GArray) family = process_family(server_postmaster(cluster));
		bool is_idle = true;

		for (guint i = 0; i < family->len; i++)
			is_idle &= process_is_sleeping(g_array_index(family, pid_t, i));
		if (is_idle || clock_seconds() > deadline)
			return true;
		if (!interrupt_wait(-1, IDLE_POLL_SECONDS, error))
			return false;
	}
}

static bool
run_transactions(const Counting *counting, int transactions, GError **error)
{
	int failed_side;

	return (transactions == 0 ||
			driver_run(counting->driver, &(Run){.transactions = transactions},
					   &failed_side, error)) &&
		   await_idle_server(counting->cluster, error);
}

/* Returns a CountProfile. */
static json_t *
count_transactions(const Counting *counting, int warm_up, int transactions,
				   GError **error)
{
	PGconn *conn = driver_connection(counting->driver);
	const char *data = counting->cluster->data;
	PerfCounter *perf_counter = counting->perf_counter;
	json_t *profile;
	double count;

	if (!run_transactions(counting, warm_up, error) ||
		!(perf_counter ? perf_counter_take(perf_counter, &count, error)
					   : callgrind_reset(conn, data, error)) ||
		!run_transactions(counting, 0, error) ||
		!run_transactions(counting, transactions, error))
		return NULL;
	if (!perf_counter)
		return callgrind_take(conn, data, error);
	if (!perf_counter_take(perf_counter, &count, error))
		return NULL;
	profile = json_object();
	profile_put(profile, instructions, count);
	return profile;
}

static bool
connect_client(Counting *counting, const CellRun *round, GError **error)
{
	int failed_side;

	counting->load = cell_run_load(round);
	counting->load.seed = SCRIPT_SEED;
	counting->load.lockstep = true;
	counting->load.pin = false;
	counting->driver =
		driver_new(&counting->load, &counting->cluster, 1, &failed_side, error);
	return counting->driver != NULL;
}

/* The counter is opened first, so that the client's backend inherits it. */
static bool
start_counter(Counting *counting, GError **error)
{
	Counter counter = counting->method->counter;

	return counter == COUNTER_CALLGRIND ||
		   (counting->perf_counter =
				perf_counter_open(server_postmaster(counting->cluster),
								  counter == COUNTER_TASK_CLOCK, error));
}

static bool
count_instructions(const CellRun *round, json_t *count, GError **error)
{
	const Workload *workload = round->cell->workload;
	g_auto(Counting) counting = {.method = round->method,
								 .cluster = round->clusters[0]};
	g_autoptr(json_t) alone = NULL;
	int transactions = round->method->transactions;

	if (!start_counter(&counting, error) ||
		!connect_client(&counting, round, error) ||
		!(alone =
			  count_transactions(&counting, first_warm_up(workload), 1, error)))
		return false;
	if (transactions == 0)
		transactions = choose_transactions(workload, round->method,
										   profile_get(alone, instructions));
	count_put(count, transactions, transactions);
	count_put(count, profile,
			  transactions == 1
				  ? json_incref(alone)
				  : count_transactions(&counting, second_warm_up(transactions),
									   transactions, error));
	return count_get(count, profile) != NULL;
}

/* The sides ran at the same time and only briefly, so times mean nothing. */
static void
drop_times(json_t *metrics)
{
	const char *name;
	json_t *value;
	void *next;

	json_object_foreach_safe(metrics, next, name, value)
	{
		if (metric_named(name).flags & METRIC_TIMED)
			json_object_del(metrics, name);
	}
}

static bool
count_resources(const CellRun *round, Fd allocations, json_t *count,
				GError **error)
{
	int transactions = (int) count_get(count, transactions);
	int warm_up = first_warm_up(round->cell->workload) +
				  (transactions > 1 ? 1 + second_warm_up(transactions) : 0);
	g_auto(Counting) counting = {.method = round->method,
								 .cluster = round->clusters[0]};
	g_autoptr(ServerStats) stats = NULL;
	g_autoptr(json_t) metrics = json_object();
	g_autoptr(json_t) details = json_object();
	double allocated;
	int failed_side;

	if (!connect_client(&counting, round, error) ||
		!run_transactions(&counting, warm_up, error) ||
		!driver_flush_statistics(counting.driver, &failed_side, error) ||
		!(stats = server_stats_open(counting.cluster, false,
									counting.load.timeout, error)) ||
		!server_stats_begin(stats, error))
		return false;
	allocated = allocations_total(allocations);
	if (!run_transactions(&counting, transactions, error))
		return false;
	metrics_put(metrics, allocated_bytes_per_transaction,
				(allocations_total(allocations) - allocated) / transactions);
	driver_report(counting.driver, 0, metrics, details);
	g_clear_pointer(&counting.driver, driver_free);
	if (!server_stats_end(stats, metrics, error) ||
		!metrics_complete(round->cell, server_stats_connection(stats), metrics,
						  error))
		return false;
	drop_times(metrics);
	count_put(count, metrics, json_incref(metrics));
	json_copy_fields(count, details, ARGV("digests"));
	count_put(count, server,
			  cell_run_describe_server(server_stats_connection(stats), error));
	return count_get(count, server) != NULL;
}

static bool
run_with_counter(const Workspace *workspace, const Cell *cell,
				 const Method *method, json_t *count, GError **error)
{
	g_auto(CellRun) round = cell_run_randomize(cell, method);

	if (!workspace_set_up(workspace, &round, error))
		return false;
	if (method->counter == COUNTER_CALLGRIND)
		round.clusters[0]->wrapper = callgrind_wrapper();
	return cell_run_start_server(&round, 0, error) &&
		   (count_instructions(&round, count, error) ||
			server_attach_log(round.clusters[0], error));
}

static bool
run_without_counter(const Workspace *workspace, const Cell *cell,
					const Method *method, json_t *count, GError **error)
{
	g_auto(CellRun) round = cell_run_randomize(cell, method);
	g_auto(Fd) allocations = -1;

	return workspace_set_up(workspace, &round, error) &&
		   (allocations = allocations_set_up(round.clusters[0], error)) >= 0 &&
		   cell_run_start_server(&round, 0, error) &&
		   (count_resources(&round, allocations, count, error) ||
			server_attach_log(round.clusters[0], error));
}

json_t *
count_side(const Workspace *workspace, const Cell *cell, const Method *method,
		   GError **error)
{
	g_autoptr(json_t) count = json_object();

	if (fewest_transactions(cell->workload->program) > MOST_MIXED_TRANSACTIONS)
	{
		refuse(error, "a script of %s is too rare to be counted in the mix",
			   cell->workload->name);
		error_hint(error,
				   "give each script at least 1/%d of the total weight, or "
				   "count the scripts one by one",
				   MOST_MIXED_TRANSACTIONS / RUNS_OF_EACH_SCRIPT);
		return NULL;
	}
	return run_with_counter(workspace, cell, method, count, error) &&
				   (method->repeat > 1 || method->screens ||
					run_without_counter(workspace, cell, method, count, error))
			   ? g_steal_pointer(&count)
			   : NULL;
}
