/*
 * counters.h
 *	  What is counted, for each process and for the cluster.
 */
#ifndef PG_DYNO_COUNTERS_H
#define PG_DYNO_COUNTERS_H

#include "locknames.h"
#include "storage/bufmgr.h"

/* What ProcArrayLock is taken for */
typedef enum Purpose
{
	FOR_SNAPSHOT,
	FOR_TRANSACTION_END,
	FOR_VISIBILITY,
	FOR_HORIZON,
	FOR_CONNECTION,
	FOR_CHECKPOINT,
	FOR_STANDBY,
	FOR_OTHER,
	NUM_PURPOSES
} Purpose;

/* Bucket 0 is under 1 us, bucket N under 2^N us, and the last has no limit. */
#define NUM_BUCKETS 25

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

typedef struct WalCounters
{
	Timed position_spins;
	Timed buffers_full;
	uint64 buffers_full_writes;
	uint64 insertions[MAX_WAL_INSERT_LOCKS];
} WalCounters;

typedef struct ProcArrayCounters
{
	uint64 acquisitions[NUM_PURPOSES];
	uint64 snapshots[2]; /* built, and reused */
	uint64 direct_commits;
	uint64 groups_led;
	uint64 group_members;
	Timed follows;
	Timed waits[NUM_PURPOSES];
} ProcArrayCounters;

/* One tranche in one mode.  The histogram adds up to the number of waits. */
typedef struct LockSums
{
	uint64 acquisitions;
	uint64 conditional_attempts;
	uint64 conditional_failures;
	uint64 sleeps;
	uint64 dequeues;
	uint64 wait_nanoseconds;
	uint64 histogram[NUM_BUCKETS];
} LockSums;

typedef struct LockCounters
{
	LockSums sums;
	uint64 longest_nanoseconds;
} LockCounters;

/* Holds of one tranche in one mode, by one place in the code */
typedef struct HoldSite
{
	const void *caller; /* NULL while the entry is free */
	uint16 tranche;
	uint8 mode;
} HoldSite;

typedef struct HoldCounters
{
	HoldSite site;
	Timed holds;
	uint64 longest_nanoseconds;
} HoldCounters;

/* A hash table.  One more entry, with no site, takes what does not fit. */
#define NUM_HOLD_SITES 512

/* Sums and LockSums hold nothing but uint64s, and are added up as arrays. */
typedef struct Sums
{
	ProcArrayCounters procarray;
	WalCounters wal;
	RingCounters rings[BAS_VACUUM + 1];
	Timed partitions[NUM_PARTITIONS][NUM_MODES];
} Sums;

/*
 * "locks" is most of the size, and a process meets few of them.  An entry is
 * cleared on first use, so that the rest is never touched, nor even paged in.
 * So is "holds", as a whole.
 */
typedef struct Counters
{
	Sums sums;
	uint64 largest_group;
	bool used[NUM_TRANCHES];
	bool holds_used;
	LockCounters locks[NUM_TRANCHES][NUM_MODES];
	HoldCounters holds[NUM_HOLD_SITES + 1];
} Counters;

extern void counters_clear(Counters *counters);
extern void counters_use_tranche(Counters *counters, int tranche);

/* Makes the entry if need be. */
extern HoldCounters *counters_of_site(Counters *counters, HoldSite site);

/* "from" may be changing meanwhile; each number is read once. */
extern void counters_add(Counters *to, const Counters *from);

/* Waits of a tranche in a mode, even if it is unused */
extern Timed counters_waits(const Counters *counters, int tranche,
							LWLockMode mode);

static inline void
timed_add(Timed *timed, uint64 nanoseconds)
{
	timed->count++;
	timed->nanoseconds += nanoseconds;
}

#endif /* PG_DYNO_COUNTERS_H */
