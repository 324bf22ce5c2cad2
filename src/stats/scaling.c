/*
 * scaling.c
 *	  The shape of a curve of throughput over clients.
 */
#include "stats/scaling.h"

#include <math.h>

#define PEAK_TOLERANCE 0.01
#define TERMS 3

double
scaling_speed_up(const Point *points, size_t index)
{
	return points[0].clients == 1 ? points[index].rate / points[0].rate : NAN;
}

Peak
scaling_peak(const Point *points, size_t count)
{
	Peak peak = {0};
	double floor;

	for (size_t i = 1; i < count; i++)
		if (points[i].rate > points[peak.highest].rate)
			peak.highest = i;
	floor = points[peak.highest].rate * (1 - PEAK_TOLERANCE);
	for (peak.first = peak.highest;
		 peak.first > 0 && points[peak.first - 1].rate >= floor;)
		peak.first--;
	for (peak.last = peak.highest;
		 peak.last + 1 < count && points[peak.last + 1].rate >= floor;)
		peak.last++;
	return peak;
}

double
scaling_predict(const Law *law, double clients)
{
	return law->single * clients /
		   (1 + (clients - 1) * (law->contention + law->coherency * clients));
}

/*
 * N / rate is linear in 1, N - 1 and N (N - 1).  This is least squares on its
 * relative error, with only the terms whose bit is set in "used".
 */
static Law
fit_terms(const Point *points, size_t count, unsigned used)
{
	double sums[TERMS][TERMS + 1] = {{0}};
	double squares = 0;
	Law law;

	for (const Point *point = points; point < points + count; point++)
	{
		double n = point->clients;
		double each = point->rate / n;
		const double row[] = {each, each * (n - 1), each * n * (n - 1), 1};

		for (int i = 0; i < TERMS; i++)
			for (int j = 0; j <= TERMS; j++)
				sums[i][j] += used >> i & 1 ? row[i] * row[j] : i == j;
	}

	/* The equations are positive definite, and so need no pivoting. */
	for (int i = 0; i < TERMS; i++)
		for (int other = 0; other < TERMS; other++)
		{
			double factor = other == i ? 0 : sums[other][i] / sums[i][i];

			for (int j = 0; j <= TERMS; j++)
				sums[other][j] -= factor * sums[i][j];
		}
	law.single = sums[0][0] / sums[0][TERMS];
	law.contention = law.single * sums[1][TERMS] / sums[1][1];
	law.coherency = law.single * sums[2][TERMS] / sums[2][2];

	for (const Point *point = points; point < points + count; point++)
		squares +=
			pow(point->rate / scaling_predict(&law, point->clients) - 1, 2);
	law.misfit = sqrt(squares / (double) count);
	return law;
}

bool
scaling_fit(const Point *points, size_t count, Law *law)
{
	*law = (Law){.misfit = INFINITY};
	for (unsigned used = 1; count > TERMS && used < 1 << TERMS; used += 2)
	{
		Law candidate = fit_terms(points, count, used);

		if (candidate.single > 0 && candidate.contention >= 0 &&
			candidate.coherency >= 0 && candidate.misfit < law->misfit)
			*law = candidate;
	}
	return isfinite(law->misfit);
}
