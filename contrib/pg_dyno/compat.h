/*
 * compat.h
 *	  All that differs between the PostgreSQL versions that pg_dyno supports.
 */
#ifndef PG_DYNO_COMPAT_H
#define PG_DYNO_COMPAT_H

#include "miscadmin.h"
#include "storage/proc.h"
#include "storage/ring_hooks.h"

#if PG_VERSION_NUM < 160000
extern PGDLLEXPORT void _PG_init(void);
#endif

#if PG_VERSION_NUM < 170000
#define MyProcNumber (MyProc->pgprocno)
#endif

/* The ring that a VACUUM without options would get now */
static inline BufferAccessStrategy
get_vacuum_strategy(void)
{
#if PG_VERSION_NUM >= 160000
	return GetAccessStrategyWithSize(
		BAS_VACUUM, RingSizeKB(BAS_VACUUM, VacuumBufferUsageLimit));
#else
	return GetAccessStrategy(BAS_VACUUM);
#endif
}

#endif /* PG_DYNO_COMPAT_H */
