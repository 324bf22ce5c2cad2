/*
 * metric_table.h
 *	  What each metric is: its unit, its direction, and how it is compared.
 */
#ifndef WORKLOAD_METRIC_TABLE_H
#define WORKLOAD_METRIC_TABLE_H

#include "common/record.h"

typedef enum MetricFlag
{
	METRIC_HIGHER_IS_BETTER = 1 << 0,
	METRIC_TIMED = 1 << 1,	 /* it depends on the machine's speed */
	METRIC_ELAPSED = 1 << 2, /* it is wall-clock time, as clients see it */
	METRIC_MAXIMUM = 1 << 3, /* rounds are summed up by their largest value */

	/* Workloads could define this name before we did, and they still may. */
	METRIC_UNRESERVED = 1 << 4,

	/*
	 * It is our count of instructions, and no workload's metric of that name.
	 */
	METRIC_COUNTED = 1 << 5,
} MetricFlag;

typedef struct Metric
{
	const char *name;
	const char *unit; /* as text_amount() takes it */

	/*
	 * A total grows with the work that a round gets done, so a slower server
	 * has less of it.  It is divided by this other metric before it is
	 * compared.  NULL for a rate, a share or a latency.
	 */
	const char *per;
	unsigned flags;
} Metric;

/* The shape of a sample's metrics, apart from those that a workload defines */
typedef struct MetricsRecord
{
#define STANDARD_METRIC(name, unit, per, flags) double name;
#include "workload/metric_list.h"
#undef STANDARD_METRIC
} MetricsRecord;

/* A standard metric's name, as a string that the compiler has checked */
#define METRIC(name) RECORD_KEY(MetricsRecord, name)

#define metrics_get(metrics, field) RECORD_GET(MetricsRecord, metrics, field)
#define metrics_has(metrics, field) RECORD_HAS(MetricsRecord, metrics, field)
#define metrics_put(metrics, field, value)                                     \
	RECORD_PUT(MetricsRecord, metrics, field, value)

/* Those that any sample may have.  The last entry has no name. */
extern const Metric standard_metrics[];

/* NULL if the name is not among them */
extern const Metric *metric_standard(const char *name);

/* The same, but for a workload's own metric, what its name says of it */
extern Metric metric_named(const char *name);

/* The metric that decides a result's verdicts, from its stored definition */
extern Metric metric_of_definition(const json_t *definition);
extern void metric_put_in_definition(json_t *definition, const Metric *metric);

/* Makes another object, such as a document, name the same metric. */
extern void metric_copy_definition(json_t *to, const json_t *from);

/* The value that is compared, from a sample's metrics; NAN if it is missing. */
extern double metric_value(const Metric *metric, const json_t *metrics);

#endif /* WORKLOAD_METRIC_TABLE_H */
