/*
 * load.h
 *	  The load to put on a server, whichever driver does it.
 */
#ifndef DRIVER_LOAD_H
#define DRIVER_LOAD_H

#include "cluster/cluster.h"
#include "driver/client.h"

#define MAX_SIDES 2

#define ALL_FAILED                                                             \
	"every transaction failed with a serialization error or a deadlock"

/* pgbench's options of these names.  All zeroes are its defaults. */
typedef struct ClientOptions
{
	bool connect;
	double rate;		  /* transactions per second, of all clients together */
	double latency_limit; /* in seconds */
	int max_retries;	  /* --max-tries less one; INT_MAX for no limit */
} ClientOptions;

typedef struct Load
{
	const GPtrArray *scripts;	 /* of Script */
	const Program *program;		 /* the same, compiled */
	char *const *client_program; /* if not NULL, it runs in their place */
	ClientOptions options;
	json_t *variables;
	Protocol protocol;
	int clients;
	int transactions; /* for each client, if the run is not to be timed */
	bool pin;

	/*
	 * A client goes on only when its backend sleeps.  Otherwise it is a race
	 * whether the backend finds the next message waiting, or must wait for it.
	 */
	bool lockstep;
	double timeout; /* seconds without progress that count as a hang */
	uint64_t seed;
} Load;

#endif /* DRIVER_LOAD_H */
