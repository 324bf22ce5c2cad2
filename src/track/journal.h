/*
 * journal.h
 *	  What a track's entries add up to, for the branch as it now stands.
 *
 * A commit's position is its place on the branch, where the start is 0.  All
 * JSON values and strings here are borrowed from the entries.
 */
#ifndef TRACK_JOURNAL_H
#define TRACK_JOURNAL_H

#include "track/records.h"

#define MOST_REPEATS 4

/* The counts of one workload on one commit */
typedef struct Point
{
	int position;
	int repeats;
	double counts[MOST_REPEATS];
	const char *failure; /* if not NULL, the counts are not used */
	const json_t *entry; /* that has its first count */
} Point;

/* What a stretch knows of a commit */
typedef struct CommitState
{
	const char *broken; /* the error, or NULL */
	bool is_built;		/* and its server has run */
	bool is_visited;	/* each workload was counted, or known not to need it */
} CommitState;

/* Commits that were measured with one compiler, machine and set of workloads */
typedef struct Stretch
{
	const json_t *entry;
	size_t number; /* of that entry */
	int first;	   /* its base */
	int last;	   /* the next one's base, or the tip */

	int visited;  /* the newest commit that was; -1 before the base is */
	int whole;	  /* likewise, but with no workload skipped */
	int settled;  /* the newest measured commit of a finished catch-up */
	int examined; /* the tip at that time, or -1 */

	CommitState *states;  /* by position, less "first" */
	GHashTable *points;	  /* by workload: a GArray of Point, oldest first */
	json_t *transactions; /* that each workload's counts cover */
	json_t *steps;		  /* by workload, and then by commit */
	GPtrArray *entries;	  /* those whose commits are in it */
} Stretch;

typedef struct Journal
{
	GPtrArray *commits; /* of CommitRecord */
	GHashTable *positions;
	json_t *tags;
	int dropped; /* commits that were once on the branch */

	GPtrArray *stretches; /* oldest first */
	Stretch *current;	  /* that new entries would belong to, or NULL */
	GHashTable *noise;
} Journal;

/* Entries that make no sense are passed over: they may have been imported. */
extern Journal *journal_read(const json_t *entries);
extern void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

/* -1 if the commit is not on the branch */
extern int journal_position(const Journal *journal, const char *id);
extern const char *journal_id(const Journal *journal, int position);
extern bool journal_changes_code(const Journal *journal, int position);

/* The commits after "before", up to and including "last", that change code */
extern int journal_candidates(const Journal *journal, int before, int last);

/* The newest commit that has a release tag; if there is none, 0 */
extern int journal_release(const Journal *journal);

/* NULL if there is none */
extern const Stretch *journal_last_stretch(const Journal *journal);

/* The newest commit up to which nothing is left to do, and that builds */
extern int journal_settled(const Journal *journal);
extern bool journal_is_finished(const Journal *journal);

/*
 * The standard deviation of the logarithm of a workload's count, from the
 * latest commits on which it was counted more than once.  NAN if there are
 * none.
 */
extern double journal_noise(const Journal *journal, const char *workload);

extern CommitState *stretch_state(const Stretch *stretch, int position);

/* Its workloads by name, as environment.h describes them */
extern json_t *stretch_workloads(const Stretch *stretch);

/* Empty if the workload was never counted */
extern const GArray *stretch_points(const Stretch *stretch,
									const char *workload);

/* NULL if it was not counted on that commit */
extern const Point *stretch_point(const Stretch *stretch, const char *workload,
								  int position);

/* Its latest entry of a kind for a commit, and for "before" unless it is NULL
 */
extern const json_t *stretch_find(const Stretch *stretch, const char *label,
								  const char *before, const char *commit);

extern double point_mean(const Point *point);

#endif /* TRACK_JOURNAL_H */
