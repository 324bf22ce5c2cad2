/*
 * measuring.h
 *	  What a validation measures: its builds, its workloads and its cells.
 */
#ifndef VALIDATE_MEASURING_H
#define VALIDATE_MEASURING_H

#include "validate/builds.h"

/*
 * Gives the experiment its cells.  It gets none if the series does not build,
 * if its object code is the base's, or if no workload of the suite runs it.
 */
extern bool measuring_define(ValidateState *state, GError **error);

#endif /* VALIDATE_MEASURING_H */
