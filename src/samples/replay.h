/*
 * replay.h
 *	  Published tests as plans; doc/workloads.md gives the file format.
 */
#ifndef REPLAY_H
#define REPLAY_H

#include "samples/plan.h"

#define REPLAY_FILE "replay.ini"

typedef struct Replay
{
	char *name;
	json_t *ini;
	char *size;
	int rounds;
	Workload *workload;
	json_t *settings;
	json_t *cells; /* by label, the settings that each cell varies */
} Replay;

/* Reads and checks a replay at one of its sizes, with the user's settings. */
extern Replay *replay_load(const char *name, const char *size, json_t *settings,
						   GError **error);
extern void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

extern Plan *replay_plan(const Replay *replay, Build *build);

#endif /* REPLAY_H */
