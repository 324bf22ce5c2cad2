/*
 * latency.h
 *	  A histogram of latencies, of fixed size.
 */
#ifndef DRIVER_LATENCY_H
#define DRIVER_LATENCY_H

#include "common/base.h"

/* 64 buckets for each doubling of the time, from 1 ns to over a day */
#define LATENCY_STEP_BITS 6
#define LATENCY_BUCKETS (42 << LATENCY_STEP_BITS)

typedef struct Latencies
{
	guint64 count;
	double total; /* seconds */
	double longest;
	guint64 buckets[LATENCY_BUCKETS];
} Latencies;

extern void latencies_add(Latencies *latencies, double seconds);
extern void latencies_merge(Latencies *into, const Latencies *from);

/* Adds transactions, mean_ms, p50_ms, p99_ms and max_ms. */
extern void latencies_report(const Latencies *latencies, json_t *metrics);

#endif /* DRIVER_LATENCY_H */
