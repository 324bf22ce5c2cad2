/*
 * promising.h
 *	  Statements that are no leads yet, but may become one if they are varied.
 *
 * They are kept in memory only, so a search that is resumed collects them anew.
 */
#ifndef SEARCH_PROMISING_H
#define SEARCH_PROMISING_H

#include "common/base.h"

/* What a batch's data is drawn from */
typedef struct Source
{
	enum
	{
		SOURCE_GRAMMAR,
		SOURCE_CALLS,
		SOURCE_SCRIPTS,
	} kind;
	guint index;	/* of a group of calls, or of a script's queries */
	guint32 number; /* seeds the draw, with the search's own seed */
} Source;

typedef struct Candidate
{
	char *query;
	Source source;
	double score;
} Candidate;

typedef struct Promising Promising;

extern Promising *promising_new(void);
extern void promising_free(Promising *promising);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Promising, promising_free)

/* Keeps it if it is among those that seemed slowest. */
extern void promising_note_slowdown(Promising *promising, const char *query,
									Source source, double slowdown);

/* Keeps it if no statement with this key passed a marker at a higher rate, for
 * its length. */
extern void promising_note_passes(Promising *promising, const char *query,
								  Source source, const char *key, double rate);

extern bool promising_is_empty(const Promising *promising);

/* One of them, which becomes less promising.  It lasts until one is noted. */
extern const Candidate *promising_draw(Promising *promising, GRand *random);

#endif /* SEARCH_PROMISING_H */
