/*
 * locknames.h
 *	  Telling LWLocks apart, and naming them.
 */
#ifndef PG_DYNO_LOCKNAMES_H
#define PG_DYNO_LOCKNAMES_H

#include "hooks.h"
#include "storage/lwlock.h"

#define NUM_MODES (LW_WAIT_UNTIL_FREE + 1)

/* Extensions' tranches past this many are all counted as the last. */
#define NUM_TRANCHES (LWTRANCHE_FIRST_USER_DEFINED + 32)

/* All are held at once at times, so this is below MAX_SIMUL_LWLOCKS. */
#define MAX_WAL_INSERT_LOCKS 128

/* The locks of the partitioned tranches are numbered in one sequence. */
#define FIRST_WAL_PARTITION (NUM_FIXED_LWLOCKS - NUM_INDIVIDUAL_LWLOCKS)
#define NUM_PARTITIONS (FIRST_WAL_PARTITION + MAX_WAL_INSERT_LOCKS)

/* These are safe in a critical section.  -1 means "none". */
extern int lock_partition(const LWLock *lock);
extern int partition_tranche(int partition);
extern int partition_instance(int partition);

/* An empty list names all.  Safe in a critical section too. */
extern bool tranche_is_listed(int tranche, const char *list);

extern const char *tranche_name(int tranche);
extern const char *mode_name(LWLockMode mode);

#endif /* PG_DYNO_LOCKNAMES_H */
