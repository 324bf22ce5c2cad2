/*
 * support.h
 *	  What every part of pg_dyno needs to define settings and to fill views.
 */
#ifndef PG_DYNO_SUPPORT_H
#define PG_DYNO_SUPPORT_H

#include <time.h>

#include "fmgr.h"

extern bool dyno_preloaded;

extern void dyno_require_preload(void);
extern void dyno_define_startup_setting(const char *name,
										const char *description, int *variable,
										int min, int max, int flags);
extern void dyno_begin_rows(FunctionCallInfo fcinfo);
extern void dyno_put_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls);
extern Datum dyno_int8_array(Datum *elements, int count);

/* Nanoseconds on a clock that all processes share.  Safe anywhere. */
static inline uint64
dyno_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64) now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Views give times in milliseconds, as PostgreSQL's own do. */
static inline Datum
MillisecondsGetDatum(uint64 nanoseconds)
{
	return Float8GetDatum((double) nanoseconds / 1e6);
}

#endif /* PG_DYNO_SUPPORT_H */
