/*
 * metric_words.c
 *	  The words for a verdict, which depend on the metric that decided it.
 */
#include "report/metric_words.h"

#include <math.h>

#include "analysis/records.h"
#include "workload/metric_table.h"

char *
metric_label(const json_t *document)
{
	Metric metric = metric_of_definition(document);

	if (metric.flags & METRIC_COUNTED)
		return g_strdup("instructions per transaction");
	return g_strconcat(metric.name,
					   !metric.per					  ? NULL
					   : streq(metric.per, "seconds") ? " per second"
													  : " per transaction",
					   NULL);
}

bool
metric_is_tps(const json_t *document)
{
	return streq(metric_of_definition(document).name, METRIC(tps));
}

bool
metric_is_counted(const json_t *document)
{
	return metric_of_definition(document).flags & METRIC_COUNTED;
}

/* Only wall-clock time says that a server is slower; WAL volume does not. */
static bool
metric_is_speed(const json_t *document)
{
	return metric_of_definition(document).flags & METRIC_ELAPSED;
}

static bool
higher_is_better(const json_t *document)
{
	return metric_of_definition(document).flags & METRIC_HIGHER_IS_BETTER;
}

const char *
metric_verdict(const json_t *document, const char *verdict)
{
	if (metric_is_speed(document) ||
		!(streq(verdict, "slower") || streq(verdict, "faster")))
		return verdict;
	return streq(verdict, "faster") == higher_is_better(document) ? "higher"
																  : "lower";
}

char *
metric_relation(const json_t *document, const char *verdict)
{
	const char *word = metric_verdict(document, verdict);
	g_autofree char *label = metric_label(document);

	if (metric_is_speed(document))
		return g_strdup_printf("is %s than", word);
	if (metric_is_counted(document))
		return g_strdup_printf("executes %s instructions than",
							   streq(word, "higher") ? "more" : "fewer");
	return g_strdup_printf("has %s %s than", word, label);
}

Estimate
metric_ratio(const json_t *document, const json_t *test)
{
	Estimate speed = {verdict_get(test, speed_ratio), verdict_get(test, low),
					  verdict_get(test, high)};

	if (verdict_get(test, value_before) <= 0 ||
		verdict_get(test, value_after) <= 0)
		return (Estimate){NAN, NAN, NAN};
	return higher_is_better(document)
			   ? speed
			   : (Estimate){1 / speed.value, 1 / speed.high, 1 / speed.low};
}
