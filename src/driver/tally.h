/*
 * tally.h
 *	  How a run's transactions ended, counted alike for either driver.
 */
#ifndef DRIVER_TALLY_H
#define DRIVER_TALLY_H

#include "driver/latency.h"
#include "driver/load.h"

typedef struct Tally
{
	Latencies latencies; /* of the transactions that succeeded */
	double lag_seconds;	 /* of the same, behind their schedule */
	double planning_ms;	 /* likewise */
	guint64 late;
	guint64 failed;
	guint64 skipped;
	guint64 retried;
	guint64 retries;
	guint64 connections;
	double connect_seconds;
} Tally;

extern void tally_add_success(Tally *tally, const ClientOptions *options,
							  double latency, double lag);
extern void tally_add_retries(Tally *tally, int retries);
extern void tally_merge(Tally *into, const Tally *from);

/* Adds the latencies, the failures, and the metrics that the options call for.
 */
extern void tally_report(const Tally *tally, const ClientOptions *options,
						 json_t *metrics);

#endif /* DRIVER_TALLY_H */
