/*
 * series.h
 *	  Sorting the files of the input into the versions of a series.
 */
#ifndef PATCH_SERIES_H
#define PATCH_SERIES_H

#include "patch/input_file.h"

/* One version, as it was sent.  It borrows its files. */
typedef struct Series
{
	int version; /* 0 if it has none, or several */
	Branches branches;
	int bundle;
	bool mailed;
	gint64 date;
	const char *author;
	const char *base_commit;
	bool aside;
	GPtrArray *patches; /* of InputFile, in the order in which they apply */
	GPtrArray *scripts;
	const InputFile *damaged; /* the first that cannot be read, or NULL */
	int missing;			  /* the first number that is not there, or 0 */
} Series;

/* Returns an array of Series, oldest first. */
extern GPtrArray *series_sort_out(const GPtrArray *input_files);

/* As in "v3, 2 patches, 2024-05-01, by A. Name" */
extern char *series_describe(const Series *series);

/* The rest is in choice.c. */

/*
 * The index of the one that "pick" names, as "v3" or by its place from 1; with
 * no pick, of the newest for the base that is complete.  -1 if there is none.
 */
extern int series_choose_for(const GPtrArray *all, const char *pick,
							 const Branch *base, GError **error);

/* The same before the base is known: it prefers master's. */
extern int series_choose(const GPtrArray *all, const char *pick,
						 GError **error);

/* Is "other" the same version, for another branch? */
extern bool series_is_alternative(const Series *series, const Series *other);

/* A sentence to say that it is not known to be for the base, or NULL */
extern char *series_doubt(const GPtrArray *all, const Series *series,
						  const Branch *base);

#endif /* PATCH_SERIES_H */
