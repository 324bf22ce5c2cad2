/*
 * replay.h
 *	  Published tests as experiments; doc/workloads.md gives the file format.
 */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "workload/experiment.h"

#define REPLAY_FILE "replay.ini"

/* The keys whose values name metrics */
extern const char *const replay_metric_keys[];

/* A replay at one of its sizes */
typedef struct Replay
{
	char *name;
	char *path;
	char *size;
	json_t *ini; /* with its formulas worked out, and no [size] sections */
	json_t *variables; /* of the machine, the size, and [variables] */
	json_t *capacity;  /* of the machine, as machine_capacity() gives it */
} Replay;

/* "chosen" has the user's values for variables of the size, and may be NULL. */
extern Replay *replay_load(const char *name, const char *size, json_t *chosen,
						   json_t *capacity, GError **error);
extern void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* The experiment's sides have no build yet.  "settings" are the user's. */
extern Experiment *replay_experiment(const Replay *replay, json_t *settings,
									 GError **error);

/* Gives every cell of such an experiment its build. */
extern bool replay_bind(Experiment *experiment, Build *build, GError **error);

#endif /* REPLAY_REPLAY_H */
