/*
 * gaps.c
 *	  The changes between a workload's neighbouring counts, and their creep.
 */
#include "track/gaps.h"

#include <math.h>

/* In standard deviations of the difference between two counts */
#define NOISE_MULTIPLE 4
#define CONTRIBUTION_NOISE_MULTIPLE 2

/* As a multiple of the threshold of a step */
#define LEAST_CREEP 2.0

/* As a share of the margin */
#define LEAST_CONTRIBUTION 0.125

GArray *
gaps_of(const Journal *journal, const Stretch *stretch, const char *workload)
{
	const GArray *points = stretch_points(stretch, workload);
	const json_t *steps = json_object_get(stretch->steps, workload);
	GArray *gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
	const Point *before = NULL;

	for (guint i = 0; i < points->len; i++)
	{
		const Point *after = &g_array_index(points, Point, i);

		if (after->failure)
			continue;
		if (before)
			g_array_append_vals(
				gaps,
				&(Gap){stretch, before, after,
					   log(point_mean(after) / point_mean(before)),
					   json_object_get(steps,
									   journal_id(journal, after->position))},
				1);
		before = after;
	}
	return gaps;
}

double
gaps_threshold(const Journal *journal, const char *workload, double margin)
{
	return fmax(log1p(margin / 100),
				NOISE_MULTIPLE * G_SQRT2 * journal_noise(journal, workload));
}

bool
gap_is_separated(const Gap *gap, double threshold)
{
	for (int i = 0; i < gap->before->repeats; i++)
		for (int j = 0; j < gap->after->repeats; j++)
			if (copysign(1, gap->change) *
					log(gap->after->counts[j] / gap->before->counts[i]) <
				threshold / 2)
				return false;
	return true;
}

const Point *
gap_less_counted(const Gap *gap)
{
	return gap->before->repeats < gap->after->repeats ? gap->before
													  : gap->after;
}

/* Only then can all of its change be laid to commits after the release. */
static bool
follows(const Journal *journal, const Gap *gap, int release)
{
	return gap->after->position > release &&
		   journal_candidates(journal, gap->before->position, release) == 0;
}

static int
compare_sizes(const void *a, const void *b)
{
	double left = fabs(((const Gap *) a)->change);
	double right = fabs(((const Gap *) b)->change);

	return (left < right) - (left > right);
}

Creep
creep_of(const Journal *journal, const char *workload, double margin, int last,
		 const Stretch *open)
{
	g_autoptr(GArray) small = g_array_new(FALSE, FALSE, sizeof(Gap));
	Creep creep = {0, g_array_new(FALSE, FALSE, sizeof(Gap))};
	double least = fmax(log1p(LEAST_CONTRIBUTION * margin / 100),
						CONTRIBUTION_NOISE_MULTIPLE * G_SQRT2 *
							journal_noise(journal, workload));
	int release = journal_release(journal);

	for (guint i = 0; i < journal->stretches->len; i++)
	{
		g_autoptr(GArray) gaps =
			gaps_of(journal, journal->stretches->pdata[i], workload);

		for (guint j = 0; j < gaps->len; j++)
		{
			const Gap *gap = &g_array_index(gaps, Gap, j);

			if (gap->is_step || gap->after->position > last ||
				!follows(journal, gap, release))
				continue;
			creep.change += gap->change;
			if (fabs(gap->change) > least && gap_is_separated(gap, least) &&
				(gap->stretch == open ||
				 gap_less_counted(gap)->repeats >= CONTRIBUTOR_REPEATS))
				g_array_append_val(small, *gap);
		}
	}
	if (fabs(creep.change) <
		LEAST_CREEP * gaps_threshold(journal, workload, margin))
		creep.change = 0;
	g_array_sort(small, compare_sizes);
	for (guint i = 0;
		 i < small->len && creep.contributors->len < CREEP_CONTRIBUTORS; i++)
		if (g_array_index(small, Gap, i).change * creep.change > 0)
			g_array_append_val(creep.contributors,
							   g_array_index(small, Gap, i));
	return creep;
}

void
creep_clear(Creep *creep)
{
	g_array_unref(creep->contributors);
}
