/*
 * geometric_mean.c
 *	  The geometric mean of the speed ratios of several queries.
 *
 * The cells' intervals hold all at once.  So the means of their ends bound the
 * mean, at no further risk, however the cells are correlated and whenever each
 * of them stopped.
 */
#include "analysis/geometric_mean.h"

#include <math.h>

#include "analysis/records.h"
#include "analysis/rounds.h"
#include "stats/margin.h"

/* Cells with equal keys compare the same two builds. */
static json_t *
pair_of(const json_t *cell)
{
	const json_t *b = json_array_get(summary_get(cell, sides), 1);

	return json_pack("[O?, O?]", json_object_get(cell, "rival"),
					 json_object_get(side_get(b, build), "spec"));
}

static json_t *
mean_of(const json_t *cells, const GArray *members, double margin)
{
	Estimate change = {0};
	bool has_few_rounds = false;
	guint last = 0;
	Verdict verdict;
	json_t *mean;

	for (guint i = 0; i < members->len; i++)
	{
		const json_t *cell =
			json_array_get(cells, last = g_array_index(members, guint, i));

		change.value += log(verdict_get(cell, speed_ratio)) / members->len;
		change.low += log(verdict_get(cell, low)) / members->len;
		change.high += log(verdict_get(cell, high)) / members->len;
		has_few_rounds |= verdict_has(cell, rounds_for_same);
	}

	/* A mean of the queries that did not fail would pass for that of all. */
	if (members->len < 2 || isnan(change.value))
		return NULL;
	verdict = isnan(change.high) ? VERDICT_INCONCLUSIVE
								 : margin_or_direction(change, margin / 100);
	if (verdict == VERDICT_SAME && has_few_rounds)
		verdict = VERDICT_INCONCLUSIVE;
	mean = json_pack("{s:i, s:i}", "queries", members->len, "last_cell", last);
	json_copy_fields(mean, json_array_get(cells, last), ARGV("names", "rival"));
	verdict_put(mean, verdict, verdict_names[verdict]);
	rounds_put_ratio(mean, estimate_exp(change));
	return mean;
}

/* The cells of one pair of builds stand together. */
json_t *
geometric_means(const json_t *cells, double margin)
{
	json_t *means = json_array();
	g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(guint));

	for (guint i = 0; i < json_array_size(cells); i++)
	{
		const json_t *cell = json_array_get(cells, i);
		g_autoptr(json_t) pair = pair_of(cell);
		g_autoptr(json_t) next = pair_of(json_array_get(cells, i + 1));

		if (streq(summary_get(cell, timed), "query"))
			g_array_append_val(members, i);
		if (json_equal(pair, next))
			continue;
		json_array_append_new(means, mean_of(cells, members, margin));
		g_array_set_size(members, 0);
	}
	return means;
}
