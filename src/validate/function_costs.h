/*
 * function_costs.h
 *	  What a workload's profile spends in the code that a series changes.
 */
#ifndef VALIDATE_FUNCTION_COSTS_H
#define VALIDATE_FUNCTION_COSTS_H

#include "validate/coverage.h"

/* All in instructions */
typedef struct FunctionCosts
{
	double total;
	json_t *symbols;   /* by name */
	json_t *functions; /* by changed file and name */
	json_t *lines;	   /* by changed file and line */
} FunctionCosts;

/* "count" is a CountRecord of side 0 or 1.  The costs are per transaction. */
extern FunctionCosts function_costs_of(const Coverage *coverage, int side,
									   const json_t *count);
extern void function_costs_clear(FunctionCosts *costs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FunctionCosts, function_costs_clear)

/* Of its own lines, wherever they were inlined, and not of what it calls */
extern double function_costs_function(const FunctionCosts *costs,
									  const ChangedFunction *function);
extern double function_costs_line(const FunctionCosts *costs,
								  const ChangedFile *file, int line);

#endif /* VALIDATE_FUNCTION_COSTS_H */
