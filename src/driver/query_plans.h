/*
 * query_plans.h
 *	  The plans that servers choose for a load's statements.
 */
#ifndef DRIVER_QUERY_PLANS_H
#define DRIVER_QUERY_PLANS_H

#include "driver/load.h"

/*
 * Runs a few transactions, the same on each server.  Returns for each an object
 * from a statement, with its numbers masked, to the text of its latest plan.
 */
extern json_t *query_plans_take(const Load *load, Cluster *const *clusters,
								int nsides, GError **error);

#endif /* DRIVER_QUERY_PLANS_H */
