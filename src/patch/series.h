/*
 * series.h
 *	  Sorting the pieces of the input into the versions of a series.
 */
#ifndef PATCH_SERIES_H
#define PATCH_SERIES_H

#include "patch/piece.h"

/* One version, as it was sent.  It borrows its pieces. */
typedef struct Series
{
	int version; /* 0 if it has none, or several */
	gint64 date;
	const char *author;
	const char *base_commit;
	bool aside;
	GPtrArray *patches; /* of Piece, in the order in which they apply */
	GPtrArray *scripts;
	const Piece *damaged; /* the first that cannot be read, or NULL */
	int missing;		  /* the first number that is not there, or 0 */
} Series;

/* Returns an array of Series, oldest first. */
extern GPtrArray *series_sort_out(const GPtrArray *pieces);

/*
 * The index of the one that "pick" names, as "v3" or by its place from 1; with
 * no pick, of the newest that is complete.  -1 if there is none.
 */
extern int series_choose(const GPtrArray *all, const char *pick,
						 GError **error);

/* As in "v3, 2 patches, 2024-05-01, by A. Name" */
extern char *series_describe(const Series *series);

#endif /* PATCH_SERIES_H */
