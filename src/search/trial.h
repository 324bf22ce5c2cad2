/*
 * trial.h
 *	  Trying one statement on both servers, with the data that they have.
 */
#ifndef SEARCH_TRIAL_H
#define SEARCH_TRIAL_H

#include "search/servers.h"

/* One run on both servers at once.  Each array has A and then B. */
typedef struct Glance
{
	Ending endings[2];
	double seconds[2];
	double buffers[2];
	double rows[2];
	double costs[2]; /* as the planner estimates them */
	bool has_same_shape;
	bool has_plans;
	json_t *plans[2]; /* in JSON, or NULL */
	char *errors[2];
} Glance;

extern void glance_clear(Glance *glance);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Glance, glance_clear)

extern bool trial_glance(Servers *servers, const char *query, double timeout,
						 Glance *glance, GError **error);

/* The same, but the statement is only planned, if it has a plan. */
extern bool trial_plan(Servers *servers, const char *query, double timeout,
					   Glance *glance, GError **error);

/* The best of a few runs on each server in turn */
typedef struct Timing
{
	double slowdown; /* NAN if either fails; too low if B was cut off */
	double seconds[2];
} Timing;

/*
 * It stops early if the slowdown is under "least".  A is cut off after
 * "timeout", and B at "most" times A's time, or sooner if that is long.
 */
extern bool trial_time(Servers *servers, const char *query, double timeout,
					   double least, double most, Timing *timing,
					   GError **error);

typedef enum RowCheck
{
	ROWS_UNCOMPARED, /* SQL does not define them, or a server gave none */
	ROWS_SAME,
	ROWS_DIFFER, /* and A's stay the same under other plans */
} RowCheck;

/* Their order is ignored.  *digest is that of A's rows, if they were compared.
 */
extern bool trial_compare_rows(Servers *servers, const char *query,
							   RowCheck *check, guint64 *digest,
							   GError **error);

/* The text of each side's plan, in an array; empty for a side that gives none
 */
extern json_t *trial_plans(Servers *servers, const char *query, GError **error);

#endif /* SEARCH_TRIAL_H */
