/*
 * posterior.c
 *	  Where in a line of builds does one step lie?  A pure calculation.
 *
 * The posterior is joint over the step's place, its size and the noise, the
 * last two on a grid. The measured positions cut the line into gaps, and all
 * places in a gap are equally likely, so the work does not grow with the line.
 */
#include "bisect/posterior.h"

#include <math.h>
#include <string.h>

#include "stats/intervals.h"

/* Sizes run from a quarter of the ends' change to twice it. */
#define SIZES 19
#define SIZES_PER_DOUBLING 6.0
#define NOISES 9
#define NOISES_PER_DOUBLING 2.0

/* Student's t, so that one wild round cannot decide */
#define DEGREES 7.0

/*
 * A metric that never varies is given this much noise, as a share of the step.
 */
#define LEAST_NOISE 0.02

/* A measured position, and the log likelihood of its rounds either way */
typedef struct Probe
{
	int position;
	double unchanged[NOISES];
	double changed[SIZES][NOISES];
} Probe;

struct Search
{
	int positions;
	double sizes[SIZES];
	double noises[NOISES];
	GArray *probes; /* by position; gap N ends at probe N */
	GArray *skips;	/* of int: the positions that cannot be measured */
};

static const Probe *
probe_at(const Search *search, guint index)
{
	return &g_array_index(search->probes, Probe, index);
}

static int
gap_start(const Search *search, guint gap)
{
	return gap > 0 ? probe_at(search, gap - 1)->position : 0;
}

static int
gap_width(const Search *search, guint gap)
{
	return probe_at(search, gap)->position - gap_start(search, gap);
}

Search *
search_new(int positions, const double *changes, size_t count)
{
	Search *search = g_new0(Search, 1);
	double size = stats_mean(changes, count);
	double noise = fmax(stats_sd(changes, count), LEAST_NOISE * fabs(size));

	search->positions = positions;
	search->probes = g_array_new(FALSE, TRUE, sizeof(Probe));
	search->skips = g_array_new(FALSE, FALSE, sizeof(int));
	for (int i = 0; i < SIZES; i++)
		search->sizes[i] = size / 4 * exp2(i / SIZES_PER_DOUBLING);
	for (int i = 0; i < NOISES; i++)
		search->noises[i] = noise / 3 * exp2(i / NOISES_PER_DOUBLING);
	for (size_t i = 0; i < count; i++)
		search_add(search, positions - 1, changes[i]);
	return search;
}

void
search_free(Search *search)
{
	g_array_unref(search->probes);
	g_array_unref(search->skips);
	g_free(search);
}

static double
log_likelihood(double error, double noise)
{
	double z = error / noise;

	return -log(noise) - (DEGREES + 1) / 2 * log1p(z * z / DEGREES);
}

void
search_add(Search *search, int position, double change)
{
	guint index = 0;
	Probe *probe;

	while (index < search->probes->len &&
		   probe_at(search, index)->position < position)
		index++;
	if (index == search->probes->len ||
		probe_at(search, index)->position != position)
		g_array_insert_vals(search->probes, index,
							&(Probe){.position = position}, 1);

	probe = &g_array_index(search->probes, Probe, index);
	for (int n = 0; n < NOISES; n++)
	{
		probe->unchanged[n] += log_likelihood(change, search->noises[n]);
		for (int s = 0; s < SIZES; s++)
			probe->changed[s][n] +=
				log_likelihood(change - search->sizes[s], search->noises[n]);
	}
}

void
search_skip(Search *search, int position)
{
	g_array_append_val(search->skips, position);
}

static bool
is_skipped(const Search *search, int position)
{
	for (guint i = 0; i < search->skips->len; i++)
		if (g_array_index(search->skips, int, i) == position)
			return true;
	return false;
}

/* The posterior, summed up */
typedef struct Weights
{
	double *gaps;
	double size;
	double clarity; /* (size / noise) squared */
} Weights;

static void
weigh(const Search *search, Weights *weights)
{
	guint count = search->probes->len;
	g_autofree double(*logs)[SIZES][NOISES] = g_malloc(count * sizeof(*logs));
	double top = -INFINITY;
	double total = 0;

	for (int s = 0; s < SIZES; s++)
		for (int n = 0; n < NOISES; n++)
		{
			double sum = 0;

			for (guint i = 0; i < count; i++)
				sum += probe_at(search, i)->changed[s][n];
			for (guint gap = 0; gap < count; gap++)
			{
				logs[gap][s][n] = sum;
				top = MAX(top, sum);
				sum += probe_at(search, gap)->unchanged[n] -
					   probe_at(search, gap)->changed[s][n];
			}
		}

	for (guint gap = 0; gap < count; gap++)
		for (int s = 0; s < SIZES; s++)
			for (int n = 0; n < NOISES; n++)
			{
				double ratio = search->sizes[s] / search->noises[n];
				double weight =
					logs[gap][s][n] - top < -40
						? 0
						: gap_width(search, gap) * exp(logs[gap][s][n] - top);

				weights->gaps[gap] += weight;
				weights->size += weight * search->sizes[s];
				weights->clarity += weight * ratio * ratio;
				total += weight;
			}
	for (guint gap = 0; gap < count; gap++)
		weights->gaps[gap] /= total;
	weights->size /= total;
	weights->clarity /= total;
}

/* The probability that a position already shows the step */
static double
share_up_to(const Search *search, const double *gaps, int position)
{
	double share = 0;

	for (guint gap = 0;
		 gap < search->probes->len && gap_start(search, gap) < position; gap++)
		share += gaps[gap] * MIN((double) (position - gap_start(search, gap)) /
									 gap_width(search, gap),
								 1);
	return share;
}

static int
quantile(const Search *search, const double *gaps, double share)
{
	guint gap = 0;

	for (; gap + 1 < search->probes->len && share > gaps[gap]; gap++)
		share -= gaps[gap];
	return gap_start(search, gap) +
		   (int) CLAMP(round(share / gaps[gap] * gap_width(search, gap)), 1,
					   gap_width(search, gap));
}

/*
 * What some rounds say about a yes-or-no question, in nats.  This has the exact
 * slope for weak evidence, and the exact limit for strong.
 */
static double
information(double share, double clarity, double rounds)
{
	double doubt = -share * log(share) - (1 - share) * log1p(-share);

	return doubt > 0 ? doubt * -expm1(-rounds * clarity * share * (1 - share) /
									  2 / doubt)
					 : 0;
}

static bool
is_untried(const Search *search, int position)
{
	if (position < 1 || position >= search->positions ||
		is_skipped(search, position))
		return false;
	for (guint i = 0; i < search->probes->len; i++)
		if (probe_at(search, i)->position == position)
			return false;
	return true;
}

static int
nearest_untried(const Search *search, int position)
{
	for (int distance = 0; distance < search->positions; distance++)
		for (int near = position - distance; near <= position + distance;
			 near += MAX(2 * distance, 1))
			if (is_untried(search, near))
				return near;
	return -1;
}

/* Broken commits come in runs, and the more there are, the longer the runs. */
static double
chance_to_work(const Search *search, int position)
{
	double distance = search->positions;

	for (guint i = 0; i < search->skips->len; i++)
		distance =
			MIN(distance, ABS(position - g_array_index(search->skips, int, i)));
	return distance / (distance + search->skips->len);
}

static int
choose_next(const Search *search, const Weights *weights, double build_cost)
{
	double best_rate = 0;
	int best = -1;

	for (guint i = 0; i + 1 < search->probes->len; i++)
	{
		int position = probe_at(search, i)->position;
		double rate = information(share_up_to(search, weights->gaps, position),
								  weights->clarity, 1);

		if (!is_skipped(search, position) && rate > best_rate)
		{
			best_rate = rate;
			best = position;
		}
	}
	for (int tenth = 1; tenth < 10; tenth++)
	{
		int position = nearest_untried(
			search, quantile(search, weights->gaps, tenth / 10.0));
		double share = share_up_to(search, weights->gaps, position);

		for (int rounds = 1; position > 0 && rounds <= 128; rounds *= 2)
		{
			double rate = chance_to_work(search, position) *
						  information(share, weights->clarity, rounds) /
						  (build_cost + rounds);

			if (rate > best_rate)
			{
				best_rate = rate;
				best = position;
			}
		}
	}
	return best;
}

Belief
search_look(const Search *search, double build_cost)
{
	g_autofree double *gaps = g_new0(double, search->probes->len);
	Weights weights = {.gaps = gaps};
	Belief belief = {.is_narrowest = true};

	weigh(search, &weights);
	for (guint gap = 0; gap < search->probes->len; gap++)
		if (gaps[gap] > belief.probability)
		{
			belief.before = gap_start(search, gap);
			belief.first = probe_at(search, gap)->position;
			belief.probability = gaps[gap];
		}
	for (int i = belief.before + 1; i < belief.first && belief.is_narrowest;
		 i++)
		belief.is_narrowest = is_skipped(search, i);

	belief.suspects =
		quantile(search, gaps, 0.975) - quantile(search, gaps, 0.025) + 1;
	belief.size = weights.size;
	belief.next = choose_next(search, &weights, build_cost);
	belief.rounds_left =
		log2(belief.suspects) * build_cost +
		(log2(belief.suspects) + 2) * (1 + 12 / weights.clarity);
	return belief;
}
