/*
 * counter.c
 *	  Choosing what counts instructions, and whether a cell can be counted.
 */
#include "measure/counter.h"

#include "collect/perf_counter.h"
#include "common/command.h"
#include "common/text.h"

/* A count is of one server, while one connection runs its transactions. */
static const char *
uncountable_option(const Workload *workload)
{
	if (workload->measured != MEASURED_LOAD)
		return "--measure";
	return workload->client_program			   ? "--program"
		   : workload->standby != STANDBY_NONE ? "--standby"
		   : workload->client_options.connect  ? "--connect"
		   : workload->client_options.rate > 0 ? "--rate"
											   : NULL;
}

bool
counter_check_work(const Workload *workload, int clients, const Method *method,
				   GError **error)
{
	if (uncountable_option(workload))
		return refuse(error, "instructions cannot be counted with %s",
					  uncountable_option(workload)) ||
			   error_hint(error, "leave out --metric to compare times");
	if (clients > 1)
		return refuse(error,
					  "instructions can only be counted with one client, and "
					  "%s has %d",
					  workload->name, clients) ||
			   error_detail(error, "with several, the count depends on how "
								   "long they spin and wait for each other") ||
			   error_hint(error, "give --clients 1, or leave out --metric to "
								 "compare times");
	if (workload->program->unsupported)
		return refuse(error,
					  "instructions cannot be counted for %s: %s, which only "
					  "pgbench can run",
					  workload->name, workload->program->unsupported) ||
			   error_hint(error, "leave out --metric to compare times");
	return (!method->pgbench && !method->steady && method->seconds == 0) ||
		   refuse(error, "--driver pgbench, --steady and --round cannot be "
						 "used when instructions are counted") ||
		   error_hint(error, "leave them out: a count covers a fixed number "
							 "of transactions");
}

bool
counter_can_count(const Workload *workload)
{
	return counter_check_work(workload, 1, &(Method){0}, NULL);
}

bool
counter_misses_cost(const Workload *workload)
{
	return workload->always_timed || !counter_can_count(workload) ||
		   g_array_index(workload->clients, int, workload->clients->len - 1) >
			   1;
}

static bool
is_available(Counter counter)
{
	return counter == COUNTER_CALLGRIND
			   ? command_exists("valgrind")
			   : perf_counter_is_available(counter == COUNTER_TASK_CLOCK);
}

bool
counter_choose(Method *method, GError **error)
{
	const char *asked = g_getenv("PGDYNO_COUNTER");
	Counter best = method->totals_only ? COUNTER_HARDWARE : COUNTER_CALLGRIND;
	Counter other = method->totals_only ? COUNTER_CALLGRIND : COUNTER_HARDWARE;
	int choice;

	if (asked && *asked)
	{
		if ((choice = text_choose(asked, counter_names, "PGDYNO_COUNTER",
								  error)) < 0)
			return false;
		method->counter = choice;
		return is_available(choice) ||
			   refuse(error, "this machine cannot count with %s", asked) ||
			   error_hint(error, "unset PGDYNO_COUNTER");
	}
	method->counter = is_available(best) ? best : other;
	return is_available(method->counter) ||
		   refuse(error, "instructions cannot be counted on this machine") ||
		   error_detail(error, "valgrind is not installed, and the CPU's "
							   "counters are not available to this user") ||
		   error_hint(error, "install the package valgrind");
}
