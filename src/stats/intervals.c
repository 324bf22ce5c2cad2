/*
 * intervals.c
 *	  Means, deviations and confidence intervals.
 */
#include "stats/intervals.h"

#include <math.h>

double
stats_mean(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return count > 0 ? sum / (double) count : NAN;
}

double
stats_max(const double *values, size_t count)
{
	double largest = NAN;

	for (size_t i = 0; i < count; i++)
		largest = fmax(largest, values[i]);
	return largest;
}

double
stats_sd(const double *values, size_t count)
{
	double mean = stats_mean(values, count);
	double squares = 0;

	for (size_t i = 0; i < count; i++)
		squares += (values[i] - mean) * (values[i] - mean);
	return count > 1 ? sqrt(squares / (double) (count - 1)) : NAN;
}

/*
 * P(|T| <= t), where t = sqrt(df) tan(angle).  For whole degrees of freedom
 * it is a finite series (Abramowitz and Stegun, 26.7.3 and 26.7.4).
 */
static double
t_coverage(double angle, size_t df)
{
	double cosine = cos(angle);
	double term = df % 2 ? cosine : 1;
	double sum = 0;

	for (size_t power = df % 2; power + 2 <= df; power += 2)
	{
		sum += term;
		term *= cosine * cosine * (double) (power + 1) / (double) (power + 2);
	}
	return df % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double
stats_t_critical(double alpha, size_t df)
{
	double low = 0;
	double high = M_PI_2;

	for (int i = 0; i < 52; i++)
	{
		double middle = (low + high) / 2;

		if (t_coverage(middle, df) < 1 - alpha)
			low = middle;
		else
			high = middle;
	}
	return sqrt((double) df) * tan(high);
}

Estimate
stats_fixed_interval(const double *values, size_t count, double alpha)
{
	double mean = stats_mean(values, count);
	double half = count < 2
					  ? INFINITY
					  : stats_t_critical(alpha, count - 1) *
							stats_sd(values, count) / sqrt((double) count);

	return (Estimate){mean, mean - half, mean + half};
}

/* The t confidence sequence of Wang and Ramdas, arXiv:2310.03722 */
double
stats_anytime_critical(double alpha, size_t count)
{
	double n = (double) count;
	double root = pow((1 + n) / (alpha * alpha), 1 / n);

	return count < 2 || root >= 1 + n
			   ? INFINITY
			   : sqrt((n - 1) * (root - 1) / (1 - root / (1 + n)));
}

size_t
stats_anytime_first_count(double alpha)
{
	size_t count = 2;

	while (isinf(stats_anytime_critical(alpha, count)))
		count++;
	return count;
}

Estimate
stats_anytime_interval(double mean, double sd, size_t count, double alpha)
{
	double half = stats_anytime_critical(alpha, count);

	if (isfinite(half))
		half *= sd / sqrt((double) count);
	return (Estimate){mean, mean - half, mean + half};
}

Estimate
estimate_exp(Estimate estimate)
{
	return (Estimate){exp(estimate.value), exp(estimate.low),
					  exp(estimate.high)};
}
