/*
 * listing.h
 *	  The entries of "pgdyno list", and their copies in the store.
 */
#ifndef RESULT_LISTING_H
#define RESULT_LISTING_H

#include "common/base.h"

/* Takes an entry, whose fields doc/results.md lists. */
typedef bool (*ListingVisitor)(json_t *entry, void *arg, GError **error);

/* Visits the latest results, newest first; all, if "limit" is 0. */
extern bool listing_visit(int limit, ListingVisitor visit, void *arg,
						  GError **error);

/* Stores the entry of a new result, so that no list has to wait for it. */
extern void listing_prepare(const char *id);

#endif /* RESULT_LISTING_H */
