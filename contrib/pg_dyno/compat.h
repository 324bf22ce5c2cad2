/*
 * compat.h
 *	  All that differs between the PostgreSQL versions that pg_dyno supports.
 */
#ifndef PG_DYNO_COMPAT_H
#define PG_DYNO_COMPAT_H

#include "miscadmin.h"
#include "storage/buf_internals.h"
#include "storage/proc.h"
#include "storage/ring_hooks.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/queryjumble.h"
#else
#include "utils/queryjumble.h"
#endif

#if PG_VERSION_NUM < 160000
extern PGDLLEXPORT void _PG_init(void);
#endif

#if PG_VERSION_NUM < 170000
#define GetNumberFromPGProc(proc) ((proc)->pgprocno)
#define MyProcNumber GetNumberFromPGProc(MyProc)
#endif

#if PG_VERSION_NUM >= 160000
#define TAG_TABLESPACE(tag) ((tag).spcOid)
#define TAG_DATABASE(tag) ((tag).dbOid)
#define TAG_RELFILENODE(tag) ((tag).relNumber)
#else
#define TAG_TABLESPACE(tag) ((tag).rnode.spcNode)
#define TAG_DATABASE(tag) ((tag).rnode.dbNode)
#define TAG_RELFILENODE(tag) ((tag).rnode.relNode)
#endif

/* The buffer that a lock guards the contents of, or NULL */
static inline BufferDesc *
buffer_of_lock(LWLock *lock)
{
	if (lock->tranche != LWTRANCHE_BUFFER_CONTENT)
		return NULL;
	return (BufferDesc *) ((char *) lock - offsetof(BufferDesc, content_lock));
}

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
