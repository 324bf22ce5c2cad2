/*
 * setup_cuts.h
 *	  Ways to make the set-up of a lead simpler.  Each changes it in place.
 */
#ifndef SEARCH_SETUP_CUTS_H
#define SEARCH_SETUP_CUTS_H

#include "common/base.h"

/* Keeps the objects that the query names, and those that they name. */
extern void setup_cut_unnamed(json_t *lead);

/* By name, the columns that the set-up fills and the query does not name */
extern json_t *setup_spare_columns(const json_t *lead);

extern void setup_cut_column(json_t *lead, const char *column);

/* Makes each partitioned table a plain one. */
extern void setup_cut_partitions(json_t *lead);

/* Gives a column the number of the row, in place of its expression. */
extern void setup_simplify_column(json_t *lead, const char *column);

/* By name, all the columns that the set-up fills */
extern json_t *setup_columns(const json_t *lead);

#endif /* SEARCH_SETUP_CUTS_H */
