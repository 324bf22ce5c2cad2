/*
 * calltree.h
 *	  A profile as a tree of calls.
 *
 * A node is a JSON object with a node for each function that it called, and
 * under the key "" the weight of the samples that ended in it.
 */
#ifndef COLLECT_CALLTREE_H
#define COLLECT_CALLTREE_H

#include "common/base.h"

#define OWN_WEIGHT ""

/* Ends the names of the kernel's functions, as is usual in folded stacks. */
#define KERNEL_MARK "_[k]"

/*
 * Reads what "perf script -F period,event,ip,sym,dso" prints, and overwrites
 * it.  Gives the "event", the number of "samples", whether any was in the
 * "kernel", and their "tree", in thousands of the event's units.
 */
extern json_t *calltree_from_perf(char *script);

/* Adds a tree to another, with its weights multiplied by "scale". */
extern void calltree_add(json_t *to, json_t *from, double scale);

extern double calltree_weight(json_t *tree);

/* Visits each stack that has a weight.  Its functions come outermost first. */
typedef void (*StackVisitor)(const GPtrArray *functions, double weight,
							 void *arg);
extern void calltree_walk(json_t *tree, StackVisitor visit, void *arg);

#endif /* COLLECT_CALLTREE_H */
