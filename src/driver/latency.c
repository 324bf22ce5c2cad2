/*
 * latency.c
 *	  A histogram of latencies, of fixed size.
 *
 * A bucket is like a floating-point number: a shift, and the top bits of the
 * nanoseconds.  Each is then at most 1.6% wide.
 */
#include "driver/latency.h"

#include <math.h>

#include "common/json.h"

#define STEPS (1 << LATENCY_STEP_BITS)

void
latencies_add(Latencies *latencies, double seconds)
{
	guint64 nanoseconds = (guint64) MIN(seconds * 1e9, 0x1p63);
	int shift = 63 - __builtin_clzll(nanoseconds | STEPS) - LATENCY_STEP_BITS;
	guint64 bucket = (guint64) shift * STEPS + (nanoseconds >> shift);

	latencies->buckets[MIN(bucket, LATENCY_BUCKETS - 1)]++;
	latencies->count++;
	latencies->total += seconds;
	latencies->longest = MAX(latencies->longest, seconds);
}

void
latencies_merge(Latencies *into, const Latencies *from)
{
	for (int i = 0; i < LATENCY_BUCKETS; i++)
		into->buckets[i] += from->buckets[i];
	into->count += from->count;
	into->total += from->total;
	into->longest = MAX(into->longest, from->longest);
}

static double
percentile(const Latencies *latencies, double fraction)
{
	double rank = fraction * (double) latencies->count;

	for (int i = 0; i < LATENCY_BUCKETS; i++)
	{
		double count = (double) latencies->buckets[i];
		int shift = MAX(i / STEPS - 1, 0);

		if (count > 0 && rank <= count)
			return MIN(ldexp(i - shift * STEPS + rank / count, shift) / 1e9,
					   latencies->longest);
		rank -= count;
	}
	return NAN;
}

void
latencies_report(const Latencies *latencies, json_t *metrics)
{
	json_put_number(metrics, "transactions", (double) latencies->count);
	json_put_number(metrics, "mean_ms",
					1000 * latencies->total / (double) latencies->count);
	json_put_number(metrics, "p50_ms", 1000 * percentile(latencies, 0.5));
	json_put_number(metrics, "p99_ms", 1000 * percentile(latencies, 0.99));
	json_put_number(metrics, "max_ms", 1000 * latencies->longest);
}
