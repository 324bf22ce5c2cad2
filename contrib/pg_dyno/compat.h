/*
 * compat.h
 *	  All that differs between the PostgreSQL versions that pg_dyno supports.
 *
 * A development commit has its version's number long before its features, so
 * the tests here are for the features.
 */
#ifndef PG_DYNO_COMPAT_H
#define PG_DYNO_COMPAT_H

#include "hook_headers.h"
#include "miscadmin.h"
#include "storage/buf_internals.h"
#include "storage/bufmgr.h"
#include "storage/proc.h"

#if __has_include("nodes/queryjumble.h")
#include "nodes/queryjumble.h"
#else
#include "utils/queryjumble.h"
#endif

#if PG_VERSION_NUM < 170000
extern PGDLLEXPORT void _PG_init(void);
#endif

#define PROC_NUMBER(proc) ((int) ((proc) -ProcGlobal->allProcs))

/* A tag starts with these three OIDs, whose names changed in 16. */
#define TAG_TABLESPACE(tag) (((const Oid *) &(tag))[0])
#define TAG_DATABASE(tag) (((const Oid *) &(tag))[1])
#define TAG_RELFILENODE(tag) (((const Oid *) &(tag))[2])
StaticAssertDecl(sizeof(BufferTag) ==
					 3 * sizeof(Oid) + sizeof(ForkNumber) + sizeof(BlockNumber),
				 "BufferTag has changed");

/*
 * The buffer that a lock guards the contents of, or NULL.  This goes by the
 * address, so that it compiles where a buffer has no LWLock.
 */
static inline BufferDesc *
buffer_of_lock(const LWLock *lock)
{
	uintptr_t index = ((uintptr_t) lock - (uintptr_t) BufferDescriptors) /
					  sizeof(BufferDescPadded);

	return index < (uintptr_t) NBuffers ? GetBufferDescriptor(index) : NULL;
}

#ifdef RING_SIZE_HOOKS_H
/* The ring that a VACUUM without options would get now */
static inline BufferAccessStrategy
get_vacuum_strategy(void)
{
#ifdef MAX_BAS_VAC_RING_SIZE_KB
	return GetAccessStrategyWithSize(
		BAS_VACUUM, RingSizeKB(BAS_VACUUM, VacuumBufferUsageLimit));
#else
	return GetAccessStrategy(BAS_VACUUM);
#endif
}
#endif

#endif /* PG_DYNO_COMPAT_H */
