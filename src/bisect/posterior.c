/*
 * posterior.c
 *	  The probability, for each of a list of builds, that it caused a change.
 *
 * The posterior is joint over the position of the step, its size and the noise.
 * Size and noise lie on a grid.  The measured positions cut the list into gaps.
 * All positions in a gap are equally likely, so the work does not grow with the
 * length of the list.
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

/* Student's t, so that one outlier cannot decide */
#define DEGREES 7.0

/*
 * A metric that never varies is given this much noise, as a share of the step.
 */
#define LEAST_NOISE 0.02

/* A measured position, and the log likelihood of its rounds either way */
typedef struct Measured
{
	int position;
	double unchanged[NOISES];
	double changed[SIZES][NOISES];
} Measured;

struct Posterior
{
	int positions;
	double sizes[SIZES];
	double noises[NOISES];
	GArray *measured; /* by position; gap N ends at entry N */
	GArray *skips;	  /* of int: the positions that cannot be measured */
};

static const Measured *
measured_at(const Posterior *posterior, guint index)
{
	return &g_array_index(posterior->measured, Measured, index);
}

static int
gap_start(const Posterior *posterior, guint gap)
{
	return gap > 0 ? measured_at(posterior, gap - 1)->position : 0;
}

static int
gap_width(const Posterior *posterior, guint gap)
{
	return measured_at(posterior, gap)->position - gap_start(posterior, gap);
}

Posterior *
posterior_new(int positions, const double *changes, size_t count)
{
	Posterior *posterior = g_new0(Posterior, 1);
	double size = stats_mean(changes, count);
	double noise = fmax(stats_sd(changes, count), LEAST_NOISE * fabs(size));

	posterior->positions = positions;
	posterior->measured = g_array_new(FALSE, TRUE, sizeof(Measured));
	posterior->skips = g_array_new(FALSE, FALSE, sizeof(int));
	for (int i = 0; i < SIZES; i++)
		posterior->sizes[i] = size / 4 * exp2(i / SIZES_PER_DOUBLING);
	for (int i = 0; i < NOISES; i++)
		posterior->noises[i] = noise / 3 * exp2(i / NOISES_PER_DOUBLING);
	for (size_t i = 0; i < count; i++)
		posterior_add(posterior, positions - 1, changes[i]);
	return posterior;
}

void
posterior_free(Posterior *posterior)
{
	g_array_unref(posterior->measured);
	g_array_unref(posterior->skips);
	g_free(posterior);
}

static double
log_likelihood(double error, double noise)
{
	double z = error / noise;

	return -log(noise) - (DEGREES + 1) / 2 * log1p(z * z / DEGREES);
}

void
posterior_add(Posterior *posterior, int position, double change)
{
	guint index = 0;
	Measured *measured;

	while (index < posterior->measured->len &&
		   measured_at(posterior, index)->position < position)
		index++;
	if (index == posterior->measured->len ||
		measured_at(posterior, index)->position != position)
		g_array_insert_vals(posterior->measured, index,
							&(Measured){.position = position}, 1);

	measured = &g_array_index(posterior->measured, Measured, index);
	for (int n = 0; n < NOISES; n++)
	{
		measured->unchanged[n] += log_likelihood(change, posterior->noises[n]);
		for (int s = 0; s < SIZES; s++)
			measured->changed[s][n] += log_likelihood(
				change - posterior->sizes[s], posterior->noises[n]);
	}
}

void
posterior_skip(Posterior *posterior, int position)
{
	g_array_append_val(posterior->skips, position);
}

static bool
is_skipped(const Posterior *posterior, int position)
{
	for (guint i = 0; i < posterior->skips->len; i++)
		if (g_array_index(posterior->skips, int, i) == position)
			return true;
	return false;
}

/* Marginal probabilities of the gaps, and posterior means */
typedef struct Weights
{
	double *gaps;
	double size;
	double snr_squared; /* (size / noise) squared */
} Weights;

static void
compute_weights(const Posterior *posterior, Weights *weights)
{
	guint count = posterior->measured->len;
	g_autofree double(*logs)[SIZES][NOISES] = g_malloc(count * sizeof(*logs));
	double top = -INFINITY;
	double total = 0;

	for (int s = 0; s < SIZES; s++)
		for (int n = 0; n < NOISES; n++)
		{
			double sum = 0;

			for (guint i = 0; i < count; i++)
				sum += measured_at(posterior, i)->changed[s][n];
			for (guint gap = 0; gap < count; gap++)
			{
				logs[gap][s][n] = sum;
				top = MAX(top, sum);
				sum += measured_at(posterior, gap)->unchanged[n] -
					   measured_at(posterior, gap)->changed[s][n];
			}
		}

	for (guint gap = 0; gap < count; gap++)
		for (int s = 0; s < SIZES; s++)
			for (int n = 0; n < NOISES; n++)
			{
				double ratio = posterior->sizes[s] / posterior->noises[n];
				double weight = logs[gap][s][n] - top < -40
									? 0
									: gap_width(posterior, gap) *
										  exp(logs[gap][s][n] - top);

				weights->gaps[gap] += weight;
				weights->size += weight * posterior->sizes[s];
				weights->snr_squared += weight * ratio * ratio;
				total += weight;
			}
	for (guint gap = 0; gap < count; gap++)
		weights->gaps[gap] /= total;
	weights->size /= total;
	weights->snr_squared /= total;
}

/* The probability that a position already shows the step */
static double
share_up_to(const Posterior *posterior, const double *gaps, int position)
{
	double share = 0;

	for (guint gap = 0;
		 gap < posterior->measured->len && gap_start(posterior, gap) < position;
		 gap++)
		share +=
			gaps[gap] * MIN((double) (position - gap_start(posterior, gap)) /
								gap_width(posterior, gap),
							1);
	return share;
}

static int
quantile(const Posterior *posterior, const double *gaps, double share)
{
	guint gap = 0;

	for (; gap + 1 < posterior->measured->len && share > gaps[gap]; gap++)
		share -= gaps[gap];
	return gap_start(posterior, gap) +
		   (int) CLAMP(round(share / gaps[gap] * gap_width(posterior, gap)), 1,
					   gap_width(posterior, gap));
}

/*
 * What some rounds say about a yes-or-no question, in nats.  This has the exact
 * slope for weak evidence, and the exact limit for strong.
 */
static double
information(double share, double snr_squared, double rounds)
{
	double entropy = -share * log(share) - (1 - share) * log1p(-share);

	return entropy > 0 ? entropy * -expm1(-rounds * snr_squared * share *
										  (1 - share) / 2 / entropy)
					   : 0;
}

static bool
is_untried(const Posterior *posterior, int position)
{
	if (position < 1 || position >= posterior->positions ||
		is_skipped(posterior, position))
		return false;
	for (guint i = 0; i < posterior->measured->len; i++)
		if (measured_at(posterior, i)->position == position)
			return false;
	return true;
}

static int
nearest_untried(const Posterior *posterior, int position)
{
	for (int distance = 0; distance < posterior->positions; distance++)
		for (int near = position - distance; near <= position + distance;
			 near += MAX(2 * distance, 1))
			if (is_untried(posterior, near))
				return near;
	return -1;
}

/* Broken commits come in runs, and the more there are, the longer the runs. */
static double
chance_to_work(const Posterior *posterior, int position)
{
	double distance = posterior->positions;

	for (guint i = 0; i < posterior->skips->len; i++)
		distance = MIN(distance,
					   ABS(position - g_array_index(posterior->skips, int, i)));
	return distance / (distance + posterior->skips->len);
}

static int
choose_next(const Posterior *posterior, const Weights *weights,
			double build_cost)
{
	double best_rate = 0;
	int best = -1;

	for (guint i = 0; i + 1 < posterior->measured->len; i++)
	{
		int position = measured_at(posterior, i)->position;
		double rate =
			information(share_up_to(posterior, weights->gaps, position),
						weights->snr_squared, 1);

		if (!is_skipped(posterior, position) && rate > best_rate)
		{
			best_rate = rate;
			best = position;
		}
	}
	for (int tenth = 1; tenth < 10; tenth++)
	{
		int position = nearest_untried(
			posterior, quantile(posterior, weights->gaps, tenth / 10.0));
		double share = share_up_to(posterior, weights->gaps, position);

		for (int rounds = 1; position > 0 && rounds <= 128; rounds *= 2)
		{
			double rate = chance_to_work(posterior, position) *
						  information(share, weights->snr_squared, rounds) /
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

PosteriorSummary
posterior_summarise(const Posterior *posterior, double build_cost)
{
	g_autofree double *gaps = g_new0(double, posterior->measured->len);
	Weights weights = {.gaps = gaps};
	PosteriorSummary summary = {.is_narrowest = true};

	compute_weights(posterior, &weights);
	for (guint gap = 0; gap < posterior->measured->len; gap++)
		if (gaps[gap] > summary.probability)
		{
			summary.before = gap_start(posterior, gap);
			summary.first = measured_at(posterior, gap)->position;
			summary.probability = gaps[gap];
		}
	for (int i = summary.before + 1; i < summary.first && summary.is_narrowest;
		 i++)
		summary.is_narrowest = is_skipped(posterior, i);

	summary.suspects =
		quantile(posterior, gaps, 0.975) - quantile(posterior, gaps, 0.025) + 1;
	summary.size = weights.size;
	summary.next = choose_next(posterior, &weights, build_cost);
	summary.rounds_left =
		log2(summary.suspects) * build_cost +
		(log2(summary.suspects) + 2) * (1 + 12 / weights.snr_squared);
	return summary;
}
