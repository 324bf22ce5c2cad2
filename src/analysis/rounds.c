/*
 * rounds.c
 *	  A metric of a stored cell, round by round.
 */
#include "analysis/rounds.h"

#include <math.h>

#include "analysis/records.h"
#include "common/json.h"
#include "workload/metric_table.h"

GArray *
rounds_of(const json_t *cell, int side, const char *metric)
{
	GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
	json_t *sample;
	size_t i;

	json_array_foreach(cell_get(cell, samples), i, sample)
	{
		double value = json_number_at(sample_get(sample, metrics), metric);

		if (sample_get(sample, side) != side)
			continue;
		if (isnan(value))
			break;
		g_array_append_val(values, value);
	}
	return values;
}

GArray *
rounds_log_ratio(const GArray *a, const GArray *b)
{
	GArray *ratios = g_array_new(FALSE, FALSE, sizeof(double));

	for (guint i = 0; i < MIN(a->len, b->len); i++)
	{
		double ratio = log(rounds_values(a)[i] / rounds_values(b)[i]);

		g_array_append_val(ratios, ratio);
	}
	return ratios;
}

double
rounds_mean(const json_t *cell, int side, const char *metric)
{
	g_autoptr(GArray) values = rounds_of(cell, side, metric);

	return stats_mean(rounds_values(values), values->len);
}

double
rounds_total(const json_t *cell, int side, const char *metric)
{
	g_autoptr(GArray) values = rounds_of(cell, side, metric);

	return values->len
			   ? stats_mean(rounds_values(values), values->len) * values->len
			   : 0;
}

json_t *
rounds_difference(const double *a, const double *b, size_t count, double alpha)
{
	g_autofree double *each = g_new(double, count);
	json_t *change = json_object();
	Estimate difference;

	for (size_t i = 0; i < count; i++)
		each[i] = b[i] - a[i];
	difference = stats_fixed_interval(each, count, alpha);
	json_put_number(change, "a", stats_mean(a, count));
	json_put_number(change, "b", stats_mean(b, count));
	json_put_number(change, "difference", difference.value);
	json_put_number(change, "low", difference.low);
	json_put_number(change, "high", difference.high);
	return change;
}

static GArray *
quotients(const json_t *cell, int side, const char *metric, const char *divisor)
{
	g_autoptr(GArray) divisors = rounds_of(cell, side, divisor);
	GArray *values = rounds_of(cell, side, metric);

	g_array_set_size(values, MIN(values->len, divisors->len));
	for (guint i = 0; i < values->len; i++)
		g_array_index(values, double, i) /= rounds_values(divisors)[i];
	return values;
}

json_t *
rounds_difference_per(const json_t *cell, const char *metric,
					  const char *divisor, double alpha)
{
	g_autoptr(GArray) a = quotients(cell, 0, metric, divisor);
	g_autoptr(GArray) b = quotients(cell, 1, metric, divisor);

	return a->len > 0 && a->len == b->len
			   ? rounds_difference(rounds_values(a), rounds_values(b), a->len,
								   alpha)
			   : NULL;
}

bool
rounds_differ(const json_t *difference, double share)
{
	return fmax(json_number_at(difference, "low"),
				-json_number_at(difference, "high")) >
		   share * fmax(json_number_at(difference, "a"),
						json_number_at(difference, "b"));
}

void
rounds_summarise(const json_t *cell, int side, json_t *summary)
{
	const json_t *first = json_array_get(cell_get(cell, samples), side);
	json_t *means = json_object();
	json_t *intervals = json_object();
	guint rounds = 0;
	const char *metric;
	json_t *value;

	json_object_foreach(json_object_get(first, "metrics"), metric, value)
	{
		g_autoptr(GArray) values = rounds_of(cell, side, metric);
		Estimate mean =
			stats_fixed_interval(rounds_values(values), values->len, ALPHA);

		/* The mean of each round's worst would hide the worst. */
		if (metric_named(metric).flags & METRIC_MAXIMUM)
			mean = (Estimate){stats_max(rounds_values(values), values->len),
							  NAN, NAN};
		json_put_number(means, metric, mean.value);
		json_object_set_new(intervals, metric,
							json_pack("[o, o]", json_from_number(mean.low),
									  json_from_number(mean.high)));
		rounds = MAX(rounds, values->len);
	}
	summary_put(summary, rounds, rounds);
	summary_put(summary, metrics, means);
	summary_put(summary, intervals, intervals);
}

void
rounds_put_ratio(json_t *fields, Estimate ratio)
{
	verdict_put(fields, speed_ratio, ratio.value);
	verdict_put(fields, low, isfinite(ratio.high) ? ratio.low : NAN);
	verdict_put(fields, high, ratio.high);
}

static double
mean_value(const json_t *cell, int side, const Metric *metric)
{
	g_autoptr(GArray) values =
		metric->per ? quotients(cell, side, metric->name, metric->per)
					: rounds_of(cell, side, metric->name);

	return stats_mean(rounds_values(values), values->len);
}

void
rounds_put_values(json_t *fields, const json_t *cell, const Metric *metric)
{
	double before = mean_value(cell, 0, metric);
	double after = mean_value(cell, 1, metric);

	if (isnan(before))
		return;
	verdict_put(fields, value_before, before);
	verdict_put(fields, value_after, after);
	json_put_number(fields, "difference", after - before);
}

void
rounds_drop_ratio_of_zero(json_t *fields)
{
	if (verdict_get(fields, value_before) <= 0 ||
		verdict_get(fields, value_after) <= 0)
		rounds_put_ratio(fields, (Estimate){NAN, NAN, NAN});
}
