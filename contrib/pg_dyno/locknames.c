/*
 * locknames.c
 *	  Telling LWLocks apart, and naming them.
 *
 * Only numbers are stored.  Names are looked up by whoever reads, since an
 * extension registers a tranche's name in each process separately.
 */
#include "postgres.h"

#include "locknames.h"
#include "support.h"
#include "utils/builtins.h"
#include "utils/wait_event.h"

#define SEPARATORS ", \t"

static const struct
{
	int tranche;
	int first;
} partitioned[] = {
	{LWTRANCHE_WAL_INSERT, FIRST_WAL_PARTITION},
	{LWTRANCHE_PREDICATE_LOCK_MANAGER,
	 PREDICATELOCK_MANAGER_LWLOCK_OFFSET - NUM_INDIVIDUAL_LWLOCKS},
	{LWTRANCHE_LOCK_MANAGER,
	 LOCK_MANAGER_LWLOCK_OFFSET - NUM_INDIVIDUAL_LWLOCKS},
	{LWTRANCHE_BUFFER_MAPPING, 0},
};

static int
distance(const LWLock *lock, const LWLock *first)
{
	return (int) ((const LWLockPadded *) lock - (const LWLockPadded *) first);
}

int
lock_partition(const LWLock *lock)
{
	const LWLock *first = &MainLWLockArray[NUM_INDIVIDUAL_LWLOCKS].lock;

#ifdef WAL_EVENT_HOOKS_H
	if (lock->tranche == LWTRANCHE_WAL_INSERT &&
		XLogInsertLockCount() <= MAX_WAL_INSERT_LOCKS)
		return FIRST_WAL_PARTITION + distance(lock, XLogFirstInsertLock());
#endif
	if (lock >= first && lock < &MainLWLockArray[NUM_FIXED_LWLOCKS].lock)
		return distance(lock, first);
	return -1;
}

static int
group_of(int partition)
{
	int group = 0;

	while (partition < partitioned[group].first)
		group++;
	return group;
}

int
partition_tranche(int partition)
{
	return partitioned[group_of(partition)].tranche;
}

int
partition_instance(int partition)
{
	return partition < 0 ? -1
						 : partition - partitioned[group_of(partition)].first;
}

/* The list may say ProcArrayLock, as the source does, for ProcArray. */
bool
tranche_is_listed(int tranche, const char *list)
{
	const char *name;
	size_t length;

	if (list[0] == '\0')
		return true;
	name = GetLWLockIdentifier(PG_WAIT_LWLOCK, tranche);
	length = strlen(name);
	while (*(list += strspn(list, SEPARATORS)))
	{
		size_t item = strcspn(list, SEPARATORS);

		if (pg_strncasecmp(list, name, length) == 0 &&
			(item == length || (item == length + strlen("Lock") &&
								pg_strncasecmp(list + length, "Lock", 4) == 0)))
			return true;
		list += item;
	}
	return false;
}

/* Ids of removed locks have no name, and unregistered ones share one. */
static const char *
registered_name(int tranche)
{
	const char *name = GetLWLockIdentifier(PG_WAIT_LWLOCK, tranche);

	return name == NULL || name[0] == '<' || strcmp(name, "extension") == 0
			   ? NULL
			   : name;
}

const char *
tranche_name(int tranche)
{
	const char *name = registered_name(tranche);

	return name != NULL ? name : psprintf("tranche_%d", tranche);
}

const char *
mode_name(LWLockMode mode)
{
	static const char *const names[] = {[LW_EXCLUSIVE] = "exclusive",
										[LW_SHARED] = "shared",
										[LW_WAIT_UNTIL_FREE] = "until_free"};

	return names[mode];
}

/*
 * Development versions of 19 raise an error for an id that has not been given
 * out, and have no other way to ask.  The lookup holds nothing when it does.
 */
static const char *
name_if_any(int tranche)
{
	MemoryContext context = CurrentMemoryContext;
	const char *volatile name = NULL;

	PG_TRY();
	{
		name = registered_name(tranche);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		FlushErrorState();
	}
	PG_END_TRY();
	return name;
}

PG_FUNCTION_INFO_V1(pg_dyno_lock_names);

Datum
pg_dyno_lock_names(PG_FUNCTION_ARGS)
{
	dyno_begin_rows(fcinfo);
	for (int tranche = 0; tranche < NUM_TRANCHES; tranche++)
	{
		const char *name = name_if_any(tranche);
		bool isnull = false;
		Datum value;

		if (name == NULL)
			continue;
		value = CStringGetTextDatum(name);
		dyno_put_row(fcinfo, &value, &isnull);
	}
	return (Datum) 0;
}
