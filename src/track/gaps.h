/*
 * gaps.h
 *	  The changes between a workload's neighbouring counts, and their creep.
 *
 * A change is the logarithm of the newer count over the older.  A margin is in
 * percent.
 */
#ifndef TRACK_GAPS_H
#define TRACK_GAPS_H

#include "track/journal.h"

/* So many of the gaps that added most to a creep are named. */
#define CREEP_CONTRIBUTORS 10

/* One count can be off by more than a commit's part in a creep. */
#define CONTRIBUTOR_REPEATS 3

/* Between two counts of a workload that succeeded, with none between them */
typedef struct Gap
{
	const Stretch *stretch;
	const Point *before;
	const Point *after;
	double change;
	bool is_step; /* the journal has it as one */
} Gap;

typedef struct Creep
{
	double change;		  /* 0 if it is too small to report */
	GArray *contributors; /* of Gap, the largest first */
} Creep;

/* Returns a GArray of Gap, oldest first. */
extern GArray *gaps_of(const Journal *journal, const Stretch *stretch,
					   const char *workload);

/* The least change that is a step: the margin, or more for a noisy workload */
extern double gaps_threshold(const Journal *journal, const char *workload,
							 double margin);

/* Is every count on one side well clear of all on the other? */
extern bool gap_is_separated(const Gap *gap, double threshold);

/* The end that has been counted less often */
extern const Point *gap_less_counted(const Gap *gap);

/*
 * The sum of all but the steps, from the last release up to the commit "last".
 * A contributor has been counted often enough, unless it is in the stretch
 * "open", where that can still be done.  That may be NULL.
 */
extern Creep creep_of(const Journal *journal, const char *workload,
					  double margin, int last, const Stretch *open);
extern void creep_clear(Creep *creep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Creep, creep_clear)

#endif /* TRACK_GAPS_H */
