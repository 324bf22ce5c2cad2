/*
 * scaling.h
 *	  The shape of a curve of throughput over clients.
 */
#ifndef STATS_SCALING_H
#define STATS_SCALING_H

#include <stdbool.h>
#include <stddef.h>

/* Arrays of these are in rising order of clients. */
typedef struct Point
{
	double clients;
	double rate;
} Point;

/* Over one client's rate; NAN if that was not measured. */
extern double scaling_speed_up(const Point *points, size_t index);

/* The points around the highest that are within 1% of it */
typedef struct Peak
{
	size_t first;
	size_t highest;
	size_t last;
} Peak;

extern Peak scaling_peak(const Point *points, size_t count);

/*
 * Gunther's universal scalability law, for N clients:
 * rate = single * N / (1 + contention * (N - 1) + coherency * N * (N - 1))
 */
typedef struct Law
{
	double single;
	double contention;
	double coherency;
	double misfit; /* root mean square, as a share of the rate */
} Law;

/*
 * With no coefficient below 0.  False if there are too few points to test it.
 */
extern bool scaling_fit(const Point *points, size_t count, Law *law);
extern double scaling_predict(const Law *law, double clients);

#endif /* STATS_SCALING_H */
