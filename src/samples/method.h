/*
 * method.h
 *	  Choosing how to measure a cell.
 */
#ifndef METHOD_H
#define METHOD_H

#include "samples/rig.h"

/*
 * Starts the cell's servers, which finds a bad setting before anything is
 * measured, and tries the work if the choice depends on it.  Settles what
 * "method" leaves open, and adds the choice, its reason and each side's
 * settings in effect to the cell's "description".
 */
extern bool method_choose(const Rig *rig, const Cell *cell, Method *method,
						  json_t *description, int *culprit, GError **error);

/*
 * When B fails before a round is complete, A might have failed next.  Runs A
 * alone, and if it fails too, replaces the culprit and the error.
 */
extern void method_check_blame(const Rig *rig, const Cell *cell,
							   const Method *method, int *culprit,
							   GError **error);

#endif /* METHOD_H */
