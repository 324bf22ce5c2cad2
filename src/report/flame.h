/*
 * flame.h
 *	  A result's profiles, as flame graphs and as folded stacks.
 */
#ifndef REPORT_FLAME_H
#define REPORT_FLAME_H

#include "report/writer.h"

/* Both take a result from store_load(). */

/* The data that html/flame.js draws; returns whether there is any. */
extern bool flame_graphs(const json_t *result, Writer *writer);

extern char *flame_folded(const json_t *result, GError **error);

#endif /* REPORT_FLAME_H */
