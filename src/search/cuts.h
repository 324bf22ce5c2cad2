/*
 * cuts.h
 *	  The ways to make a statement shorter.
 */
#ifndef SEARCH_CUTS_H
#define SEARCH_CUTS_H

#include "common/base.h"

/* The tokens from "from" to before "to" give way to those of another range. */
typedef struct Cut
{
	guint from;
	guint to;
	guint kept_from;
	guint kept_to;
} Cut;

/* Returns an array of Cut, with those that remove most first. */
extern GArray *cuts_list(const GPtrArray *tokens);

/* The result need not be valid SQL. */
extern char *cut_apply(const GPtrArray *tokens, const Cut *cut);

#endif /* SEARCH_CUTS_H */
