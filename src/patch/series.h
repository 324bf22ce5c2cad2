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
	int posting;
	bool mailed;
	gint64 date;
	const char *author;
	const char *base_commit;
	bool is_discussion;
	GPtrArray *patches; /* of InputFile, in the order in which they apply */
	GPtrArray *scripts;
	const InputFile *damaged; /* the first that cannot be read, or NULL */
	int missing;			  /* the first number that is not there, or 0 */
} Series;

/* Returns an array of Series, oldest first. */
extern GPtrArray *series_group(const GPtrArray *input_files);

/* As in "v3, 2 patches, from AUTHOR, sent 2024-05-01 09:30 UTC" */
extern char *series_describe(const Series *series);

#endif /* PATCH_SERIES_H */
