/*
 * slots.h
 *	  Per-process counters in shared memory.
 */
#ifndef PG_DYNO_SLOTS_H
#define PG_DYNO_SLOTS_H

#include "counters.h"
#include "fmgr.h"
#include "miscadmin.h"

typedef struct Slot
{
	int pid; /* 0 while the slot is free */
	BackendType type;
	uint32 generation; /* the counters are void unless this is current */
	Counters counters;
} Slot;

#pragma GCC visibility push(hidden) /* spares each hook a load from the GOT */
extern Slot *MySlot;
extern const volatile uint32 *CurrentGeneration;
#pragma GCC visibility pop

extern int slot_count(void);
extern void slots_shmem_request(void);
extern void slots_shmem_startup(void);
extern void slots_attach(void);
extern void slots_renew(void);
extern void slots_reset(void);
extern Counters *slots_total(void);

/*
 * The body of a function whose argument says whether it is to show each
 * process or the cluster's totals, and whose rows start with a pid and a
 * backend type.  "put_rows" gives its own columns to slots_put_row().
 */
typedef struct SlotRows SlotRows;
typedef void (*PutRows)(const SlotRows *rows, const Counters *counters);

extern Datum slots_view(FunctionCallInfo fcinfo, PutRows put_rows);
extern void slots_put_row(const SlotRows *rows, const Datum *values,
						  const bool *nulls, int count);

/* Must slots_renew() be called before this process counts? */
static inline bool
my_slot_is_void(void)
{
	return unlikely(MySlot->generation != *CurrentGeneration);
}

/* Where this process counts.  Safe in a critical section. */
static inline Counters *
my_counters(void)
{
	if (my_slot_is_void())
		slots_renew();
	return &MySlot->counters;
}

static inline Sums *
my_sums(void)
{
	return &my_counters()->sums;
}

static inline LockCounters *
my_lock_counters(const LWLock *lock, LWLockMode mode)
{
	Counters *counters = my_counters();
	int tranche = Min(lock->tranche, NUM_TRANCHES - 1);

	if (unlikely(!counters->used[tranche]))
		counters_use_tranche(counters, tranche);
	return &counters->locks[tranche][mode];
}

#endif /* PG_DYNO_SLOTS_H */
