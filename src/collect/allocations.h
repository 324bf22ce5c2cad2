/*
 * allocations.h
 *	  The bytes that a server's processes ask of malloc().
 */
#ifndef COLLECT_ALLOCATIONS_H
#define COLLECT_ALLOCATIONS_H

#include "cluster/cluster_defs.h"

/*
 * Has a cluster that is not yet running keep a total.  Returns the descriptor
 * to read it from, or -1.
 */
extern Fd allocations_set_up(Cluster *cluster, GError **error);

/* The total so far; NAN if the server could not load the library. */
extern double allocations_total(Fd fd);

#endif /* COLLECT_ALLOCATIONS_H */
