/*
 * slots.h
 *	  Per-process counters in shared memory.
 */
#ifndef PG_DYNO_SLOTS_H
#define PG_DYNO_SLOTS_H

#include "storage/bufmgr.h"

/* How often something happened, and how long it took in all */
typedef struct Timed
{
	uint64 count;
	uint64 nanoseconds;
} Timed;

typedef struct RingCounters
{
	uint64 reused;
	uint64 rejected;
	uint64 written;
	Timed wal_flushes;
} RingCounters;

/* Nothing but uint64s that add up: slots.c sums this as an array. */
typedef struct Counters
{
	RingCounters rings[BAS_VACUUM + 1];
} Counters;

typedef struct Slot
{
	int pid;		   /* 0 while the slot is free */
	uint32 generation; /* the counters are void unless this is current */
	Counters counters;
} Slot;

extern Slot *MySlot;
extern const volatile uint32 *CurrentGeneration;

extern void slots_shmem_request(void);
extern void slots_shmem_startup(void);
extern void slots_attach(void);
extern void slots_renew(void);
extern void slots_reset(void);
extern Counters *slots_total(void);

/* Where this process counts.  Safe in a critical section. */
static inline Counters *
my_counters(void)
{
	if (unlikely(MySlot->generation != *CurrentGeneration))
		slots_renew();
	return &MySlot->counters;
}

static inline void
timed_add(Timed *timed, uint64 nanoseconds)
{
	timed->count++;
	timed->nanoseconds += nanoseconds;
}

#endif /* PG_DYNO_SLOTS_H */
