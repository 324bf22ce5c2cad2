/*
 * worker.h
 *	  One thread's share of the clients, and what it measures of a slice.
 */
#ifndef DRIVER_WORKER_H
#define DRIVER_WORKER_H

#include <poll.h>
#include <stdatomic.h>

#include "driver/client_program.h"
#include "driver/tally.h"
#include "driver/timeline.h"

/* A worker's clients on one side */
typedef struct ClientGroup
{
	const Cluster *cluster;
	const ClientProgram *program; /* runs in place of the scripts, or NULL */
	GPtrArray *clients;
	Prng arrivals;	 /* of transactions, under --rate */
	GArray *digests; /* of the first client's first transactions */
	double seconds;	 /* in slices, each to its last transaction's end */
	double cpu_seconds;
	Tally tally;
	GArray *timeline; /* NULL if there are two sides */
} ClientGroup;

typedef struct Worker
{
	ClientGroup groups[MAX_SIDES];
	ClientOptions options; /* with this worker's share of the rate */

	/* With --connect, it is readable when the worker must stop; else -1. */
	Fd stop;

	/* If not NULL, it holds a slice open while it is true. */
	const atomic_bool *go_on;
	GError *error;

	/* For the watchdog */
	atomic_int side; /* being worked on or failed, else -1 */
	atomic_uint progress;
} Worker;

/* Forgets what has been measured.  The seed decides the arrivals. */
extern void client_group_reset(ClientGroup *group, uint64_t seed);

/*
 * Starts transactions on a side until "seconds" are up and each client has run
 * "transactions", and then lets them finish.  On failure it sets the worker's
 * error.
 */
extern bool worker_run_slice(Worker *worker, int side, double seconds,
							 int transactions);

#endif /* DRIVER_WORKER_H */
