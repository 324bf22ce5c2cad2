/*
 * holds.c
 *	  Timing how long LWLocks are held, and the view pg_dyno_lwlock_holds.
 *
 * A hold runs from the request, or from the end of its wait, until the release.
 * Its call site is the address that the request returns to.  All but the view
 * can run in a critical section.
 */
#include "postgres.h"

#include <dlfcn.h>
#include <link.h>

#include "holds.h"
#include "slots.h"
#include "support.h"
#include "utils/builtins.h"
#include "utils/guc.h"

/* More than the server lets a process hold at once */
#define MAX_HOLDS 256

typedef struct Hold
{
	LWLock *lock;
	HoldSite site;
	uint64 start;
} Hold;

static Hold held[MAX_HOLDS];
static int num_held;

/* Searching the list for each request would take longer than most holds. */
static char *hold_locks;
static enum
{
	UNDECIDED,
	TIMED,
	UNTIMED
} choices[NUM_TRANCHES];

static bool
is_timed(int tranche)
{
	/* An extension may register the name of its tranche at any time. */
	if (tranche >= LWTRANCHE_FIRST_USER_DEFINED)
		return tranche_is_listed(tranche, hold_locks);
	if (choices[tranche] == UNDECIDED)
		choices[tranche] =
			tranche_is_listed(tranche, hold_locks) ? TIMED : UNTIMED;
	return choices[tranche] == TIMED;
}

void
holds_begin(LWLock *lock, LWLockMode mode, const void *caller)
{
	if (!is_timed(lock->tranche))
		return;

	/* Only locks that were disowned, and so never released, can fill it. */
	if (num_held == MAX_HOLDS)
		num_held = 0;
	if (mode == LW_WAIT_UNTIL_FREE)
		mode = LW_EXCLUSIVE;
	held[num_held++] = (Hold){lock, {caller, lock->tranche, mode}, dyno_now()};
}

void
holds_settle(LWLock *lock, bool acquired)
{
	if (num_held == 0 || held[num_held - 1].lock != lock)
		return;
	if (acquired)
		held[num_held - 1].start = dyno_now();
	else
		num_held--;
}

#ifdef LWLOCK_RELEASE_HOOKS_H

static void
on_release(LWLock *lock)
{
	int i = num_held - 1;
	uint64 nanoseconds;
	HoldCounters *counted;

	while (i >= 0 && held[i].lock != lock)
		i--;
	if (i < 0)
		return;
	nanoseconds = dyno_now() - held[i].start;
	counted = counters_of_site(my_counters(), held[i].site);
	timed_add(&counted->holds, nanoseconds);
	counted->longest_nanoseconds =
		Max(counted->longest_nanoseconds, nanoseconds);
	for (num_held--; i < num_held; i++)
		held[i] = held[i + 1];
}

#endif

void
holds_enable(bool enabled)
{
	num_held = 0;
#ifdef LWLOCK_RELEASE_HOOKS_H
	lwlock_release_hook = enabled ? on_release : NULL;
#endif
}

static void
assign_hold_locks(const char *newval, void *extra)
{
	memset(choices, 0, sizeof(choices));
}

void
holds_init(void)
{
	DefineCustomStringVariable(
		"dyno.hold_locks", "Lists the locks whose holds are timed.",
		"An empty list means all.", &hold_locks, "", PGC_SIGHUP, GUC_LIST_INPUT,
		NULL, assign_hold_locks, NULL);
#ifdef LWLOCK_RELEASE_HOOKS_H
	hook_note(HOOK_LWLOCK_RELEASE);
#endif
}

/*
 * The address of the call in the executable's file, or 0 if it is elsewhere: a
 * library may lie at another address in the process that called.  Only a
 * function that is not static has a name at run time.
 */
static uintptr_t
locate_call(const void *caller, const char **function)
{
	const char *call = (const char *) caller - 1;
	struct link_map *object;
	Dl_info found;

	*function = NULL;
	if (!dladdr1(call, &found, (void **) &object, RTLD_DL_LINKMAP) ||
		object->l_name[0] != '\0')
		return 0;
	*function = found.dli_sname;
	return (uintptr_t) call - object->l_addr;
}

static void
put_site(const SlotRows *rows, const HoldCounters *counted)
{
	const HoldSite *site = &counted->site;
	const char *function = NULL;
	uintptr_t address = site->caller ? locate_call(site->caller, &function) : 0;
	Datum values[] = {
		CStringGetTextDatum(tranche_name(site->tranche)),
		CStringGetTextDatum(mode_name(site->mode)),
		CStringGetTextDatum(function ? function : ""),
		CStringGetTextDatum(psprintf("0x%zx", (size_t) address)),
		UInt64GetDatum(counted->holds.count),
		MillisecondsGetDatum(counted->holds.nanoseconds),
		MillisecondsGetDatum(counted->longest_nanoseconds),
	};
	bool nulls[lengthof(values)] = {site->caller == NULL, site->caller == NULL,
									function == NULL, address == 0};

	slots_put_row(rows, values, nulls, lengthof(values));
}

static void
put_sites(const SlotRows *rows, const Counters *counters)
{
	for (int i = 0; counters->holds_used && i <= NUM_HOLD_SITES; i++)
		if (counters->holds[i].holds.count > 0)
			put_site(rows, &counters->holds[i]);
}

PG_FUNCTION_INFO_V1(pg_dyno_lwlock_holds);

Datum
pg_dyno_lwlock_holds(PG_FUNCTION_ARGS)
{
	hook_require(HOOK_LWLOCK_REQUEST);
	hook_require(HOOK_LWLOCK_RELEASE);
	hooks_require_waits();
	return slots_view(fcinfo, put_sites);
}
