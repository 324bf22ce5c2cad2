/*
 * metric_table.c
 *	  What each metric is: its unit, its direction, and how it is compared.
 */
#include "workload/metric_table.h"

#include "common/json.h"
#include "common/text.h"

#define TOTAL "transactions"
#define LATENCY (METRIC_TIMED | METRIC_ELAPSED)
#define THROUGHPUT (LATENCY | METRIC_HIGHER_IS_BETTER)

const Metric standard_metrics[] = {
#define STANDARD_METRIC(name, unit, per, flags) {#name, unit, per, flags},
#include "workload/metric_list.h"
#undef STANDARD_METRIC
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

/* Results of rule 1 name no divisor, and compared totals as they stood. */
Metric
metric_of_definition(const json_t *definition)
{
	const char *name = json_text_at(definition, "metric");
	Metric metric = metric_named(name ? name : "tps");

	metric.per = json_text_at(definition, "metric_per");
	if (json_flag_at(definition, "counted"))
		metric.flags |= METRIC_COUNTED;
	return metric;
}

void
metric_put_in_definition(json_t *definition, const Metric *metric)
{
	json_put_text(definition, "metric", metric->name);
	json_put_text(definition, "metric_per", metric->per);
	json_put_flag(definition, "counted", metric->flags & METRIC_COUNTED);
}

void
metric_copy_definition(json_t *to, const json_t *from)
{
	Metric metric = metric_of_definition(from);

	metric_put_in_definition(to, &metric);
}

double
metric_value(const Metric *metric, const json_t *metrics)
{
	return json_number_at(metrics, metric->name) /
		   (metric->per ? json_number_at(metrics, metric->per) : 1);
}
