/*
 * metric_table.c
 *	  What each metric is: its unit, its direction, and how it is compared.
 *
 * To add a metric, give it a row here and in doc/results.md, and put it in the
 * sample where it is collected.
 */
#include "workload/metric_table.h"

#include "common/json.h"
#include "common/text.h"

#define TOTAL "transactions"
#define LATENCY (METRIC_TIMED | METRIC_ELAPSED)
#define THROUGHPUT (LATENCY | METRIC_HIGHER_IS_BETTER)

const Metric standard_metrics[] = {
	/* From the driver */
	{"seconds", "seconds", TOTAL, LATENCY},
	{"transactions", "count", "seconds", THROUGHPUT},
	{"failed_transactions", "count", TOTAL, METRIC_UNRESERVED},
	{"tps", "count", NULL, THROUGHPUT},
	{"p50_ms", "ms", NULL, LATENCY},
	{"p99_ms", "ms", NULL, LATENCY},
	{"max_ms", "ms", NULL, LATENCY | METRIC_MAXIMUM},
	{"driver_seconds", "seconds", TOTAL, METRIC_TIMED},
	{"driver_share", "share", NULL, METRIC_TIMED},

	/* From the kernel and the server's log */
	{"cpu_seconds", "seconds", TOTAL, METRIC_TIMED},
	{"cpu_us_per_transaction", "us", NULL, METRIC_TIMED},
	{"user_seconds", "seconds", TOTAL, METRIC_TIMED},
	{"system_seconds", "seconds", TOTAL, METRIC_TIMED},
	{"background_seconds", "seconds", TOTAL, METRIC_TIMED},
	{"io_wait_share", "share", NULL, METRIC_TIMED},
	{"other_load_share", "share", NULL, METRIC_TIMED},
	{"context_switches", "count", TOTAL, 0},
	{"storage_read_bytes", "bytes", TOTAL, 0},
	{"checkpoints", "count", TOTAL, 0},
	{"vacuums", "count", TOTAL, 0},

	/* From the server's statistics */
	{"rows_read", "count", TOTAL, 0},
	{"non_hot_updates", "count", TOTAL, 0},
	{"index_buffer_requests", "count", TOTAL, 0},
	{"temp_bytes", "bytes", TOTAL, 0},
	{"write_transactions", "count", TOTAL, 0},
	{"wal_bytes", "bytes", TOTAL, 0},
	{"wal_bytes_per_transaction", "bytes", NULL, 0},
	{"wal_records", "count", TOTAL, 0},
	{"data_bytes", "bytes", TOTAL, 0},
	{"written_bytes", "bytes", TOTAL, 0},
	{"buffer_requests", "count", TOTAL, 0},
	{"buffer_hits", "count", TOTAL, 0},
	{"buffer_reads", "count", TOTAL, 0},
	{"evictions", "count", TOTAL, 0},
	{"eviction_write_seconds", "seconds", TOTAL, METRIC_TIMED},

	/* From pg_dyno */
	{"forced_wal_flushes", "count", TOTAL, 0},
	{"forced_wal_flush_seconds", "seconds", TOTAL, METRIC_TIMED},
	{"lwlock_waits", "count", TOTAL, 0},
	{"lwlock_wait_seconds", "seconds", TOTAL, METRIC_TIMED},
	{"wal_insert_wait_seconds", "seconds", TOTAL, METRIC_TIMED},
	{"buffer_mapping_wait_seconds", "seconds", TOTAL, METRIC_TIMED},
	{"procarray_wait_seconds", "seconds", TOTAL, METRIC_TIMED},
	{0}};

const Metric *
metric_standard(const char *name)
{
	for (const Metric *metric = standard_metrics; metric->name; metric++)
		if (streq(metric->name, name))
			return metric;
	return NULL;
}

/* doc/workloads.md tells users of these conventions. */
Metric
metric_named(const char *name)
{
	Metric own = {name, "count", NULL, 0};

	if (metric_standard(name))
		return *metric_standard(name);
	if (g_str_has_suffix(name, "_per_second"))
		own.flags |= METRIC_HIGHER_IS_BETTER;
	if (g_str_has_prefix(name, "max_"))
		own.flags |= METRIC_MAXIMUM;
	if (text_matches("seconds?$|_ms$|_us(_|$)|_share$", name))
		own.flags |= METRIC_TIMED;
	return own;
}

/* An experiment with no divisor compared the values as they stood. */
Metric
metric_of_definition(const json_t *experiment)
{
	const char *name = json_text_at(experiment, "metric");
	Metric metric = metric_named(name ? name : "tps");

	metric.per = json_text_at(experiment, "metric_per");
	return metric;
}

void
metric_put_in_definition(json_t *experiment, const Metric *metric)
{
	json_put_text(experiment, "metric", metric->name);
	json_put_text(experiment, "metric_per", metric->per);
}

double
metric_value(const Metric *metric, const json_t *metrics)
{
	return json_number_at(metrics, metric->name) /
		   (metric->per ? json_number_at(metrics, metric->per) : 1);
}
