/*
 * driver.h
 *	  The load driver, for one server or for two in alternating slices.
 */
#ifndef DRIVER_DRIVER_H
#define DRIVER_DRIVER_H

#include "driver/load.h"

typedef struct Driver Driver;

/*
 * Connects the clients to each cluster.  Whenever one of these functions
 * fails through a cluster's fault, *failed_side is its index.
 */
extern Driver *driver_new(const Load *load, Cluster *const *clusters,
						  int nsides, int *failed_side, GError **error);
extern void driver_free(Driver *driver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Driver, driver_free)

/* That of the first side's first client, for use between runs */
extern PGconn *driver_connection(const Driver *driver);

typedef struct Run
{
	double seconds;	  /* for each side */
	double slice;	  /* not used with one side */
	int transactions; /* that each client runs at least, with one side */

	/*
	 * Called a few times a second, in the caller's thread.  The run goes on
	 * past its time for as long as this sets *go_on.
	 */
	bool (*watch)(void *arg, bool *go_on, GError **error);
	void *arg;

	/*
	 * If set, it gives the side for each slice, or -1 to end the run.  It is
	 * called in a worker thread, while no client is at work.
	 */
	int (*next_side)(void *arg);
	void *next_side_arg;
} Run;

/*
 * Works and measures, forgetting any earlier run.  Without next_side(), every
 * side gets as many slices, and at least one.  Every client runs at least one
 * transaction in each, unless there is a rate.  It is an error if none of a
 * side's transactions succeeds.
 */
extern bool driver_run(Driver *driver, const Run *run, int *failed_side,
					   GError **error);

/* Has each client's backend report its statistics now. */
extern bool driver_flush_statistics(Driver *driver, int *failed_side,
									GError **error);

/* doc/results.md lists what this adds to a sample. */
extern void driver_report(const Driver *driver, int side, json_t *metrics,
						  json_t *details);

#endif /* DRIVER_DRIVER_H */
