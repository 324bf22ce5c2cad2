/*
 * method.h
 *	  Choosing between slices and whole runs, and the length of each.
 */
#ifndef MEASURE_METHOD_H
#define MEASURE_METHOD_H

#include "measure/workspace.h"

/*
 * Starts the cell's servers, which finds a bad setting before anything is
 * measured, and tries the work if the choice depends on it.  Settles what
 * "method" leaves open, and adds to "description" the choice, its reason, and
 * "servers", which has each side's "compiler" and settings "in_effect".
 */
extern bool method_choose(const Workspace *workspace, const Cell *cell,
						  Method *method, json_t *description, int *failed_side,
						  GError **error);

/* The part of that choice that needs no server */
extern void method_fit(const Workload *workload, Method *method);

/* The least that one round of a cell can take, known before any trial */
extern double method_least_seconds(const Cell *cell, const Method *method);

/* A method that only shows whether the work runs at all */
extern Method method_brief(const Cell *cell, const Method *method);

#endif /* MEASURE_METHOD_H */
