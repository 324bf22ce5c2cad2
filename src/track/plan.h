/*
 * plan.h
 *	  What a track does next.
 *
 * The choice depends on the journal alone, and each action adds one entry.  So
 * a track that was killed goes on with the action that it was in, and the
 * strategy can be simulated.
 */
#ifndef TRACK_PLAN_H
#define TRACK_PLAN_H

#include "track/journal.h"

/* In percent */
typedef struct Margins
{
	double count;
	double time;
} Margins;

typedef enum ActionKind
{
	ACTION_COUNT,
	ACTION_STEP,
	ACTION_TIMING,
	ACTION_LEVEL,
	ACTION_BISECT,
	ACTION_SETTLE,
} ActionKind;

typedef struct Action
{
	ActionKind kind;
	int position;
	int before;			  /* the older of two commits, or -1 */
	GPtrArray *workloads; /* their names, which are the journal's */

	/* For ACTION_COUNT */
	const char *purpose;
	int repeat;
	int reference; /* if not -1, workloads whose code is as it was there are
					  skipped */
} Action;

/* The journal must have a current stretch. */
extern Action plan_next(const Journal *journal, Margins margins);
extern void action_clear(Action *action);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Action, action_clear)

#endif /* TRACK_PLAN_H */
