/*
 * count_cache.h
 *	  The cache of counts, which lets a base be counted once.
 */
#ifndef MEASURE_COUNT_CACHE_H
#define MEASURE_COUNT_CACHE_H

#include "workload/experiment.h"

/* A checksum of all that decides the count of a cell's only side */
extern char *count_cache_key(const Cell *cell, const Method *method);

extern bool count_cache_has(const char *key);

/* NULL if the count is not there */
extern json_t *count_cache_get(const char *key);

extern bool count_cache_put(const char *key, json_t *count, GError **error);

#endif /* MEASURE_COUNT_CACHE_H */
