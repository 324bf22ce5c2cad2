/*
 * choice.h
 *	  Choosing among the versions of a series.
 */
#ifndef PATCH_CHOICE_H
#define PATCH_CHOICE_H

#include "patch/series.h"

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

/* A sentence warning that the series may be for another branch, or NULL */
extern char *series_branch_warning(const GPtrArray *all, const Series *series,
								   const Branch *base);

#endif /* PATCH_CHOICE_H */
