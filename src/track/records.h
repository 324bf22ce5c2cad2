/*
 * records.h
 *	  The entries of a track's journal.
 *
 * A track is one stored result that keeps growing.  Each of its cells is an
 * entry, which is stored once and never changed.  An entry names commits by
 * their ids, so a force-push needs no repair: what was measured on a commit
 * that has left the branch is no longer read.
 */
#ifndef TRACK_RECORDS_H
#define TRACK_RECORDS_H

#include "common/record.h"

/* It is "journal_format" in the result's definition. */
#define JOURNAL_FORMAT 1

/* The labels of entries.  All but the first belong to the latest stretch. */
#define ENTRY_COMMITS "commits" /* the branch has moved */
#define ENTRY_STRETCH "stretch" /* measuring starts anew from a base */
#define ENTRY_BROKEN "broken"	/* a commit does not build or start */
#define ENTRY_COUNT "count"		/* some workloads were counted on a commit */
#define ENTRY_STEP "step"		/* their counts differ from those before */
#define ENTRY_TIMING "timing"	/* a step was timed */
#define ENTRY_LEVEL "level"		/* a commit was timed against the base */
#define ENTRY_BISECT "bisect"	/* a timed workload was bisected */
#define ENTRY_SETTLED "settled" /* nothing is left to do up to a commit */

/* The purposes of a count */
#define PURPOSE_VISIT                                                          \
	"visit"						/* of a commit newer than any that was counted \
								 */
#define PURPOSE_REVERT "revert" /* of the commit before a revert */
#define PURPOSE_SEARCH "search" /* of a commit in a range that moved */
#define PURPOSE_REPEAT "repeat" /* of a commit again, on new data */

typedef struct EntryRecord
{
	const char *label;
	const char *taken;
	double seconds; /* building included */
	const char *commit;
	const char *before; /* the older commit, if two were compared */

	/* ENTRY_COMMITS */
	double kept;   /* so many of the commits until now */
	json_t *added; /* of CommitRecord */
	json_t *tags;  /* all the release tags, by commit */

	/* ENTRY_STRETCH */
	json_t *environment; /* see environment.h */
	json_t *reasons;	 /* what differs from the stretch before */

	/* ENTRY_BROKEN */
	const char *error;

	/* ENTRY_COUNT.  The objects are by the workload's name, as are all below.
	 */
	const char *purpose;
	double repeat;
	json_t *counts; /* instructions per transaction */
	json_t *failures;
	json_t *transactions;  /* if this count chose the number */
	double skipped;		   /* workloads that run no function that differs... */
	const char *reference; /* ...from this commit's */

	/* ENTRY_STEP: a change's fields, as doc/track.md gives them */
	json_t *steps;

	/* ENTRY_TIMING and ENTRY_LEVEL: of VerdictRecord */
	json_t *timings;
	const char *result; /* that has the rounds */

	/* ENTRY_BISECT, which has "result" too */
	const char *workload;
	bool is_resolved; /* it has accounted for the whole difference */
	json_t *changes;

	/* ENTRY_SETTLED.  Its "commit" is the last that was measured. */
	const char *tip;
} EntryRecord;

typedef struct CommitRecord
{
	const char *id;
	const char *subject;
	const char *author;
	const char *date; /* the author's */
	double time;	  /* the committer's, in seconds since 1970 */
	bool changes_code;
	bool may_revert;	 /* its message speaks of reverting */
	const char *reverts; /* the start of the id that it says it reverts */
} CommitRecord;

#define entry_get(entry, field) RECORD_GET(EntryRecord, entry, field)
#define entry_put(entry, field, value)                                         \
	RECORD_PUT(EntryRecord, entry, field, value)
#define entry_is(entry, kind) streq(entry_get(entry, label), kind)

#define commit_get(commit, field) RECORD_GET(CommitRecord, commit, field)
#define commit_put(commit, field, value)                                       \
	RECORD_PUT(CommitRecord, commit, field, value)

static inline json_t *
entry_new(const char *label, const char *commit)
{
	return json_pack("{s:s, s:s*}", "label", label, "commit", commit);
}

#endif /* TRACK_RECORDS_H */
