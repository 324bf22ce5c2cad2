/*
 * plans.h
 *	  The plans that servers choose for a load's statements.
 */
#ifndef PLANS_H
#define PLANS_H

#include "load/load.h"

/*
 * Runs a few transactions, the same on each server.  Returns for each an object
 * from a statement, with its numbers masked, to the text of its latest plan.
 */
extern json_t *plans_take(const Load *load, Cluster *const *clusters,
						  int nsides, GError **error);

#endif /* PLANS_H */
