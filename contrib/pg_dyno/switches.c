/*
 * switches.c
 *	  Settings that turn an optimization off, to show what it is worth.
 *
 * Each switch forces a path that the stock server also takes at times, and is
 * read once for each decision.  So it can change at any moment, and processes
 * need not agree on it.  They are still for superusers, because the cost, in
 * bloat or in contention, falls on other sessions.
 */
#include "postgres.h"

#include "hooks.h"
#include "support.h"
#include "switches.h"
#include "utils/guc.h"

pg_attribute_unused() static void define_switch(Hook hook, const char *name,
												bool *variable,
												const char *description)
{
	DefineCustomBoolVariable(name, description, NULL, variable, true, PGC_SUSET,
							 0, NULL, NULL, NULL);
	hook_note(hook);
}

void
switches_init(void)
{
#ifdef HOT_UPDATE_HOOKS_H
	define_switch(HOOK_HOT_UPDATE, "dyno.hot_updates", &heap_hot_updates,
				  "Lets an update that changes no indexed column skip the "
				  "indexes.");
#endif
#ifdef PAGE_PRUNING_HOOKS_H
	define_switch(HOOK_PAGE_PRUNING, "dyno.page_pruning", &heap_prune_on_access,
				  "Lets queries prune dead row versions from the pages that "
				  "they read.");
#endif
#ifdef FAST_PATH_HOOKS_H
	define_switch(HOOK_FAST_PATH, "dyno.fast_path_locks", &lock_fast_path,
				  "Lets weak relation locks bypass the shared lock table.");
#endif
#ifdef SNAPSHOT_REUSE_HOOKS_H
	define_switch(HOOK_SNAPSHOT_REUSE, "dyno.snapshot_reuse",
				  &procarray_snapshot_reuse,
				  "Lets a snapshot be reused until a writing transaction "
				  "ends.");
#endif
#ifdef GROUP_CLEAR_HOOKS_H
	define_switch(HOOK_GROUP_CLEAR, "dyno.group_clear", &procarray_group_clear,
				  "Lets one process clear the transaction ids of all that "
				  "wait to end a transaction.");
#endif
}
