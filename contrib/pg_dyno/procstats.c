/*
 * procstats.c
 *	  Contention on ProcArrayLock, and the view pg_dyno_procarray.
 */
#include "postgres.h"

#include "procstats.h"
#include "slots.h"
#include "support.h"
#include "utils/builtins.h"

static const char *const purpose_names[NUM_PURPOSES] = {
	[PROCARRAY_FOR_SNAPSHOT] = "snapshot",
	[PROCARRAY_FOR_TRANSACTION_END] = "transaction_end",
	[PROCARRAY_FOR_VISIBILITY] = "visibility",
	[PROCARRAY_FOR_HORIZON] = "horizon",
	[PROCARRAY_FOR_CONNECTION] = "connection",
	[PROCARRAY_FOR_CHECKPOINT] = "checkpoint",
	[PROCARRAY_FOR_STANDBY] = "standby",
	[PROCARRAY_FOR_OTHER] = "other",
};

/* An extension takes the lock without saying why. */
static ProcArrayPurpose current_purpose = PROCARRAY_FOR_OTHER;

static void
acquire_for(ProcArrayPurpose purpose, LWLockMode mode)
{
	my_sums()->procarray.acquisitions[purpose]++;
	current_purpose = purpose;
	LWLockAcquire(ProcArrayLock, mode);
	current_purpose = PROCARRAY_FOR_OTHER;
}

void
procstats_count_wait(const Wait *wait)
{
	timed_add(&my_sums()->procarray.waits[current_purpose], wait->nanoseconds);
}

static void
on_procarray_event(ProcArrayEvent event, int members)
{
	static uint64 following_since;
	Counters *counters = my_counters();
	ProcArrayCounters *counted = &counters->sums.procarray;

	switch (event)
	{
		case PROCARRAY_SNAPSHOT_BUILT:
			counted->snapshots_built++;
			break;
		case PROCARRAY_SNAPSHOT_REUSED:
			counted->snapshots_reused++;
			break;
		case PROCARRAY_XID_CLEARED:
			/* Without group clear, acquire_for() took the lock and counted. */
			if (procarray_group_clear)
				counted->acquisitions[PROCARRAY_FOR_TRANSACTION_END]++;
			counted->direct_commits++;
			break;
		case PROCARRAY_GROUP_LED:
			counted->groups_led++;
			counted->group_members += members;
			counters->largest_group =
				Max(counters->largest_group, (uint64) members);
			break;
		case PROCARRAY_FOLLOW_START:
			following_since = dyno_now();
			break;
		case PROCARRAY_FOLLOW_END:
			timed_add(&counted->follows, dyno_now() - following_since);
			break;
	}
}

void
procstats_init(void)
{
	procarray_acquire_hook = acquire_for;
	procarray_event_hook = on_procarray_event;
}

static void
put_purposes(const SlotRows *rows, const Counters *counters)
{
	const ProcArrayCounters *counted = &counters->sums.procarray;
	double mean_group =
		(double) counted->group_members / (double) Max(counted->groups_led, 1);

	for (int purpose = 0; purpose < NUM_PURPOSES; purpose++)
	{
		bool no_snapshots = purpose != PROCARRAY_FOR_SNAPSHOT;
		bool no_commits = purpose != PROCARRAY_FOR_TRANSACTION_END;
		bool no_groups = no_commits || counted->groups_led == 0;
		Datum values[] = {
			CStringGetTextDatum(purpose_names[purpose]),
			UInt64GetDatum(counted->acquisitions[purpose]),
			UInt64GetDatum(counted->waits[purpose].count),
			MillisecondsGetDatum(counted->waits[purpose].nanoseconds),
			UInt64GetDatum(counted->snapshots_built),
			UInt64GetDatum(counted->snapshots_reused),
			UInt64GetDatum(counted->direct_commits),
			UInt64GetDatum(counted->groups_led),
			UInt64GetDatum(counted->follows.count),
			MillisecondsGetDatum(counted->follows.nanoseconds),
			Float8GetDatum(mean_group),
			UInt64GetDatum(counters->largest_group),
		};
		bool nulls[lengthof(values)] = {
			[4] = no_snapshots, no_snapshots, no_commits, no_commits,
			no_commits,			no_commits,	  no_groups,  no_groups};

		slots_put_row(rows, values, nulls, lengthof(values));
	}
}

PG_FUNCTION_INFO_V1(pg_dyno_procarray);

Datum
pg_dyno_procarray(PG_FUNCTION_ARGS)
{
	return slots_view(fcinfo, put_purposes);
}
