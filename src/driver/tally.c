/*
 * tally.c
 *	  How a run's transactions ended, counted alike for either driver.
 */
#include "driver/tally.h"

#include "common/json.h"

void
tally_add_success(Tally *tally, const ClientOptions *options, double latency,
				  double lag)
{
	latencies_add(&tally->latencies, latency);
	tally->lag_seconds += lag;
	tally->late +=
		options->latency_limit > 0 && latency > options->latency_limit;
}

void
tally_add_retries(Tally *tally, int retries)
{
	tally->retried += retries > 0;
	tally->retries += retries;
}

void
tally_merge(Tally *into, const Tally *from)
{
	latencies_merge(&into->latencies, &from->latencies);
	into->lag_seconds += from->lag_seconds;
	into->planning_ms += from->planning_ms;
	into->late += from->late;
	into->failed += from->failed;
	into->skipped += from->skipped;
	into->retried += from->retried;
	into->retries += from->retries;
	into->connections += from->connections;
	into->connect_seconds += from->connect_seconds;
}

void
tally_report(const Tally *tally, const ClientOptions *options, json_t *metrics)
{
	double successes = (double) tally->latencies.count;

	latencies_report(&tally->latencies, metrics);
	json_put_number(metrics, "failed_transactions", (double) tally->failed);
	if (options->max_retries > 0)
	{
		json_put_number(metrics, "retried_transactions",
						(double) tally->retried);
		json_put_number(metrics, "retries", (double) tally->retries);
	}
	if (options->rate > 0)
		json_put_number(metrics, "lag_ms",
						1000 * tally->lag_seconds / successes);
	if (options->latency_limit > 0)
		json_put_number(metrics, "late_transactions", (double) tally->late);
	if (options->latency_limit > 0 && options->rate > 0)
		json_put_number(metrics, "skipped_transactions",
						(double) tally->skipped);
	if (tally->connections > 0)
		json_put_number(metrics, "connect_ms",
						1000 * tally->connect_seconds /
							(double) tally->connections);
	if (tally->planning_ms > 0)
		json_put_number(metrics, "planning_ms", tally->planning_ms / successes);
}
