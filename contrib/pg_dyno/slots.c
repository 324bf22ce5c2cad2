/*
 * slots.c
 *	  Per-process counters in shared memory.
 *
 * Every PGPROC has a slot, which only its process writes, with plain stores
 * and no lock.  Counting is therefore safe in a critical section, and adds no
 * contention of its own.
 *
 * A reset cannot clear slots that others are writing.  It advances a
 * generation number instead: readers pass over a slot of an older generation,
 * and its owner clears it before it next counts.
 *
 * A process that exits adds its slot to the "departed" counters.  That and a
 * reset hold the lock exclusively, and readers hold it shared, so a reader
 * sees each count exactly once, and no total goes backwards between resets.
 */
#include "postgres.h"

#include "compat.h"
#include "slots.h"
#include "storage/ipc.h"
#include "storage/shmem.h"

#ifndef PG_HAVE_8BYTE_SINGLE_COPY_ATOMICITY
#error "pg_dyno needs a platform where 8-byte loads and stores cannot tear"
#endif

typedef struct SharedSlots
{
	uint32 generation;
	LWLock *lock;
	char pad[PG_CACHE_LINE_SIZE]; /* every hook reads the generation */
	Counters departed;
} SharedSlots;

#define HEADER_SIZE CACHELINEALIGN(sizeof(SharedSlots))
#define SLOT_SIZE CACHELINEALIGN(sizeof(Slot))

static SharedSlots *shared;

/* A process without a PGPROC counts here, where nobody looks. */
static Slot unshared_slot;

Slot *MySlot = &unshared_slot;
const volatile uint32 *CurrentGeneration = &unshared_slot.generation;

static int
slot_count(void)
{
	return MaxBackends + NUM_AUXILIARY_PROCS;
}

static Slot *
slot_at(int number)
{
	return (Slot *) ((char *) shared + HEADER_SIZE + number * SLOT_SIZE);
}

static Size
slots_size(void)
{
	return add_size(HEADER_SIZE, mul_size(slot_count(), SLOT_SIZE));
}

static void
counters_clear(Counters *counters)
{
	memset(counters, 0, sizeof(Counters));
}

/* Adds a slot to a sum, unless it is void.  The caller holds the lock. */
static void
add_slot(Counters *sum, const Slot *slot)
{
	uint64 *to = (uint64 *) sum;
	const volatile uint64 *from = (const uint64 *) &slot->counters;

	if (slot->pid == 0 || slot->generation != shared->generation)
		return;
	pg_read_barrier(); /* pairs with slots_renew() */

	for (size_t i = 0; i < sizeof(Counters) / sizeof(uint64); i++)
		to[i] += from[i];
}

void
slots_shmem_request(void)
{
	RequestAddinShmemSpace(slots_size());
	RequestNamedLWLockTranche("pg_dyno", 1);
}

void
slots_shmem_startup(void)
{
	bool found;

	shared = ShmemInitStruct("pg_dyno counters", slots_size(), &found);
	if (found)
		return;

	shared->generation = 1;
	shared->lock = &GetNamedLWLockTranche("pg_dyno")->lock;
	counters_clear(&shared->departed);
	for (int i = 0; i < slot_count(); i++)
	{
		slot_at(i)->pid = 0;
		slot_at(i)->generation = 0;
	}
}

static void
slots_detach(int code, Datum arg)
{
	LWLockAcquire(shared->lock, LW_EXCLUSIVE);
	add_slot(&shared->departed, MySlot);
	MySlot->pid = 0;
	MySlot->generation = 0;
	MySlot = &unshared_slot;
	LWLockRelease(shared->lock);
}

/* Gives a new process the slot of its PGPROC. */
void
slots_attach(void)
{
	MySlot = slot_at(MyProcNumber);
	CurrentGeneration = &shared->generation;
	MySlot->pid = MyProcPid;
	on_shmem_exit(slots_detach, 0);
}

/* Clears this process's slot, the first time it counts in a generation. */
void
slots_renew(void)
{
	uint32 generation = *CurrentGeneration;

	counters_clear(&MySlot->counters);
	pg_write_barrier();
	MySlot->generation = generation;
}

void
slots_reset(void)
{
	LWLockAcquire(shared->lock, LW_EXCLUSIVE);
	shared->generation = Max(shared->generation + 1, 1);
	counters_clear(&shared->departed);
	LWLockRelease(shared->lock);
}

/* Returns the cluster's totals since the last reset, palloc'd. */
Counters *
slots_total(void)
{
	Counters *total = palloc(sizeof(Counters));

	LWLockAcquire(shared->lock, LW_SHARED);
	*total = shared->departed;
	for (int i = 0; i < slot_count(); i++)
		add_slot(total, slot_at(i));
	LWLockRelease(shared->lock);
	return total;
}
