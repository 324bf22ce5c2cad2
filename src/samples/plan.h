/*
 * plan.h
 *	  What the measuring loop is to do.
 */
#ifndef PLAN_H
#define PLAN_H

#include "build/build.h"
#include "samples/workload.h"

#define MAX_SIDES 2

/* A server to measure */
typedef struct Side
{
	Build *build;
	json_t *base_settings; /* the data is prepared with these */
	json_t *settings;	   /* the same, and those that the cell varies */
} Side;

/* One combination of parameters */
typedef struct Cell
{
	char *label;
	Workload *workload;
	int nsides;
	Side sides[MAX_SIDES];
} Cell;

typedef struct Plan
{
	const char *kind;	/* the command, as results name it */
	json_t *definition; /* stored with the result, for its report */
	GPtrArray *cells;
	int min_rounds;
	int max_rounds;
	double budget; /* seconds, or 0; no round starts that would overrun it */
} Plan;

extern Plan *plan_new(const char *kind);
extern void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

extern Cell *plan_add_cell(Plan *plan, const char *label, Workload *workload);

/* "varied" may be NULL. */
extern void cell_add_side(Cell *cell, Build *build, json_t *settings,
						  json_t *varied);

#endif /* PLAN_H */
