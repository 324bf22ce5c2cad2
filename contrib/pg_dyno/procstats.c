/*
 * procstats.c
 *	  Contention on ProcArrayLock, and the view pg_dyno_procarray.
 */
#include "postgres.h"

#include "procstats.h"
#include "slots.h"
#include "support.h"
#include "utils/builtins.h"

/* With the functions of procarray.c that take the lock for each */
static const struct
{
	const char *name;
	const char *functions[14];
} purposes[NUM_PURPOSES] = {
	[FOR_SNAPSHOT] = {"snapshot",
					  {"GetSnapshotData", "ProcArrayInstallImportedXmin",
					   "ProcArrayInstallRestoredXmin"}},
	[FOR_TRANSACTION_END] = {"transaction_end",
							 {"ProcArrayEndTransaction",
							  "ProcArrayGroupClearXid",
							  "ProcArrayClearTransaction",
							  "XidCacheRemoveRunningXids"}},
	[FOR_VISIBILITY] = {"visibility",
						{"TransactionIdIsInProgress", "TransactionIdIsActive"}},
	[FOR_HORIZON] = {"horizon",
					 {"ComputeXidHorizons", "ProcArraySetReplicationSlotXmin",
					  "ProcArrayGetReplicationSlotXmin"}},
	[FOR_CONNECTION] = {"connection",
						{"ProcArrayAdd", "ProcArrayRemove",
						 "CountDBConnections", "CountUserBackends"}},
	[FOR_CHECKPOINT] = {"checkpoint",
						{"GetOldestActiveTransactionId",
						 "GetVirtualXIDsDelayingChkpt",
						 "HaveVirtualXIDsDelayingChkpt"}},
	[FOR_STANDBY] = {"standby",
					 {"ProcArrayApplyRecoveryInfo",
					  "ProcArrayApplyXidAssignment",
					  "GetRunningTransactionData", "GetConflictingVirtualXIDs",
					  "SignalVirtualTransaction", "CancelDBBackends",
					  "ExpireTreeKnownAssignedTransactionIds",
					  "ExpireAllKnownAssignedTransactionIds",
					  "ExpireOldKnownAssignedTransactionIds",
					  "KnownAssignedXidsCompress", "KnownAssignedXidsReset"}},
	[FOR_OTHER] = {"other"},
};

#ifdef PROCARRAY_PURPOSE_HOOKS_H

static Purpose
purpose_of(const char *function)
{
	for (Purpose purpose = 0; purpose < NUM_PURPOSES; purpose++)
		for (const char *const *name = purposes[purpose].functions; *name;
			 name++)
			if (strcmp(*name, function) == 0)
				return purpose;
	return FOR_OTHER;
}

/* Kept apart, so that the usual case need not save a register for it. */
static pg_noinline void
count_first_acquisition(ProcArrayCallSite *site)
{
	if (site->purpose < 0)
		site->purpose = purpose_of(site->function);
	my_sums()->procarray.acquisitions[site->purpose]++;
}

static void
count_acquisition(ProcArrayCallSite *site)
{
	if (unlikely(site->purpose < 0) || my_slot_is_void())
		count_first_acquisition(site);
	else
		MySlot->counters.sums.procarray.acquisitions[site->purpose]++;
}

#endif

/* -1 unless procarray.c is taking the lock */
static int
current_purpose(void)
{
#ifdef PROCARRAY_PURPOSE_HOOKS_H
	if (procarray_acquiring != NULL)
		return procarray_acquiring->purpose;
#endif
	return -1;
}

void
procstats_count_request(void)
{
	if (current_purpose() < 0)
		my_sums()->procarray.acquisitions[FOR_OTHER]++;
}

void
procstats_count_wait(const Wait *wait)
{
	int purpose = current_purpose() < 0 ? FOR_OTHER : current_purpose();

	timed_add(&my_sums()->procarray.waits[purpose], wait->nanoseconds);
}

#ifdef PROCARRAY_EVENT_HOOKS_H

static void
on_snapshot(bool reused)
{
	my_sums()->procarray.snapshots[reused]++;
}

/* Otherwise they acquire it, which count_acquisition() sees. */
static bool
commits_try_the_lock(void)
{
#ifdef GROUP_CLEAR_HOOKS_H
	return procarray_group_clear;
#else
	return true;
#endif
}

static void
on_procarray_event(ProcArrayEvent event, int members)
{
	static uint64 following_since;
	Counters *counters = my_counters();
	ProcArrayCounters *counted = &counters->sums.procarray;

	switch (event)
	{
		case PROCARRAY_XID_CLEARED:
			if (commits_try_the_lock())
				counted->acquisitions[FOR_TRANSACTION_END]++;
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

#endif

void
procstats_init(void)
{
#ifdef PROCARRAY_PURPOSE_HOOKS_H
	procarray_acquire_hook = count_acquisition;
	hook_note(HOOK_PROCARRAY_PURPOSE);
#endif
#ifdef PROCARRAY_EVENT_HOOKS_H
	procarray_snapshot_hook = on_snapshot;
	procarray_event_hook = on_procarray_event;
	hook_note(HOOK_PROCARRAY_EVENT);
#endif
}

static void
put_purposes(const SlotRows *rows, const Counters *counters)
{
	const ProcArrayCounters *counted = &counters->sums.procarray;
	double mean_group =
		(double) counted->group_members / (double) Max(counted->groups_led, 1);
	bool no_purposes = !hook_is_present(HOOK_PROCARRAY_PURPOSE);
	bool no_waits = no_purposes || !hook_is_present(HOOK_LWLOCK_WAIT);
	bool no_events = !hook_is_present(HOOK_PROCARRAY_EVENT);

	for (int purpose = 0; purpose < NUM_PURPOSES; purpose++)
	{
		bool no_acquisitions =
			no_purposes || (no_events && purpose == FOR_TRANSACTION_END);
		bool no_snapshots = no_events || purpose != FOR_SNAPSHOT;
		bool no_commits = no_events || purpose != FOR_TRANSACTION_END;
		bool no_groups = no_commits || counted->groups_led == 0;
		Datum values[] = {
			CStringGetTextDatum(purposes[purpose].name),
			UInt64GetDatum(counted->acquisitions[purpose]),
			UInt64GetDatum(counted->waits[purpose].count),
			MillisecondsGetDatum(counted->waits[purpose].nanoseconds),
			UInt64GetDatum(counted->snapshots[false]),
			UInt64GetDatum(counted->snapshots[true]),
			UInt64GetDatum(counted->direct_commits),
			UInt64GetDatum(counted->groups_led),
			UInt64GetDatum(counted->follows.count),
			MillisecondsGetDatum(counted->follows.nanoseconds),
			Float8GetDatum(mean_group),
			UInt64GetDatum(counters->largest_group),
		};
		bool nulls[lengthof(values)] = {
			false,		  no_acquisitions, no_waits,   no_waits,
			no_snapshots, no_snapshots,	   no_commits, no_commits,
			no_commits,	  no_commits,	   no_groups,  no_groups};

		slots_put_row(rows, values, nulls, lengthof(values));
	}
}

PG_FUNCTION_INFO_V1(pg_dyno_procarray);

Datum
pg_dyno_procarray(PG_FUNCTION_ARGS)
{
	hook_check(HOOK_PROCARRAY_PURPOSE, "Acquisitions and waits are NULL.");
	hook_check(HOOK_LWLOCK_WAIT, "Waits are NULL.");
	hook_check(HOOK_PROCARRAY_EVENT, "Snapshots and commits are NULL.");
	return slots_view(fcinfo, put_purposes);
}
