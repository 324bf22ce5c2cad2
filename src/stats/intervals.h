/*
 * intervals.h
 *	  Means, deviations and confidence intervals.
 */
#ifndef STATS_INTERVALS_H
#define STATS_INTERVALS_H

#include <stddef.h>

#define ALPHA 0.05

/* With too few values there is no interval: low and high are infinite. */
typedef struct Estimate
{
	double value;
	double low;
	double high;
} Estimate;

extern double stats_mean(const double *values, size_t count);
extern double stats_max(const double *values, size_t count);
extern double stats_sd(const double *values, size_t count);

/* The t for which P(|T| > t) = alpha, with "df" degrees of freedom. */
extern double stats_t_critical(double alpha, size_t df);

/* Student's interval.  Valid only if "count" did not depend on the values. */
extern Estimate stats_fixed_interval(const double *values, size_t count,
									 double alpha);

/*
 * The factor that takes the place of Student's t in an interval that holds at
 * every count at once.  Infinite while the count is too small.
 */
extern double stats_anytime_critical(double alpha, size_t count);

/* The smallest count for which that factor is finite */
extern size_t stats_anytime_first_count(double alpha);

/* Valid however often it is looked at, and whenever the values stop. */
extern Estimate stats_anytime_interval(double mean, double sd, size_t count,
									   double alpha);

extern Estimate estimate_exp(Estimate estimate);

#endif /* STATS_INTERVALS_H */
