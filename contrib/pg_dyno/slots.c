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
#include "support.h"
#include "utils/builtins.h"

typedef struct SharedSlots
{
	uint32 generation;
	LWLock *lock;
	char pad[PG_CACHE_LINE_SIZE]; /* every hook reads the generation */
	Counters departed;
} SharedSlots;

struct SlotRows
{
	FunctionCallInfo fcinfo;
	int pid; /* 0 for the totals */
	BackendType type;
};

#define MAX_COLUMNS 24

#define HEADER_SIZE CACHELINEALIGN(sizeof(SharedSlots))
#define SLOT_SIZE CACHELINEALIGN(sizeof(Slot))

static SharedSlots *shared;

/* A process without a PGPROC counts here, where nobody looks. */
static Slot unshared_slot;

Slot *MySlot = &unshared_slot;
const volatile uint32 *CurrentGeneration = &unshared_slot.generation;

int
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

/* Adds a slot to a sum, unless it is void.  The caller holds the lock. */
static void
add_slot(Counters *sum, const Slot *slot)
{
	if (slot->pid == 0 || slot->generation != shared->generation)
		return;
	pg_read_barrier(); /* pairs with slots_renew() */
	counters_add(sum, &slot->counters);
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
	MySlot = slot_at(PROC_NUMBER(MyProc));
	CurrentGeneration = &shared->generation;
	MySlot->type = MyBackendType;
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

	counters_clear(total);
	LWLockAcquire(shared->lock, LW_SHARED);
	counters_add(total, &shared->departed);
	for (int i = 0; i < slot_count(); i++)
		add_slot(total, slot_at(i));
	LWLockRelease(shared->lock);
	return total;
}

Datum
slots_view(FunctionCallInfo fcinfo, PutRows put_rows)
{
	SlotRows rows = {.fcinfo = fcinfo};
	Counters *copy;

	hook_require(HOOK_PROC_START);
	dyno_begin_rows(fcinfo);
	if (!PG_GETARG_BOOL(0))
	{
		put_rows(&rows, slots_total());
		return (Datum) 0;
	}

	/* Rows are made from a copy, so that no exiting process waits for that. */
	copy = palloc(sizeof(Counters));
	for (int i = 0; i < slot_count(); i++)
	{
		const Slot *slot = slot_at(i);

		if (slot->pid == 0)
			continue;
		counters_clear(copy);
		LWLockAcquire(shared->lock, LW_SHARED);
		rows.pid = slot->pid;
		rows.type = slot->type;
		add_slot(copy, slot);
		LWLockRelease(shared->lock);
		if (rows.pid != 0)
			put_rows(&rows, copy);
	}
	return (Datum) 0;
}

void
slots_put_row(const SlotRows *rows, const Datum *values, const bool *nulls,
			  int count)
{
	Datum all_values[MAX_COLUMNS] = {
		Int32GetDatum(rows->pid),
		CStringGetTextDatum(GetBackendTypeDesc(rows->type))};
	bool all_nulls[MAX_COLUMNS] = {rows->pid == 0, rows->pid == 0};

	Assert(count + 2 <= MAX_COLUMNS);
	memcpy(all_values + 2, values, count * sizeof(Datum));
	memcpy(all_nulls + 2, nulls, count * sizeof(bool));
	dyno_put_row(rows->fcinfo, all_values, all_nulls);
}
