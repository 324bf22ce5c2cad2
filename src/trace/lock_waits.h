/*
 * lock_waits.h
 *	  Fetching the LWLock waits that pg_dyno records, and adding them up.
 */
#ifndef TRACE_LOCK_WAITS_H
#define TRACE_LOCK_WAITS_H

#include "trace/session.h"
#include "trace/trace_file.h"

typedef struct LockWaits LockWaits;

/*
 * Starts from the waits that end after now.  Those of the backend "sampler" and
 * of the session's own are left out.
 */
extern LockWaits *lock_waits_begin(const TraceSession *session, int sampler,
								   TraceFile *file, GError **error);

/* Fetches waits as they come, until a time on clock_seconds(). */
extern bool lock_waits_poll(LockWaits *recording, double deadline,
							GError **error);

/* Leaves out the waits that end after now. */
extern bool lock_waits_end(LockWaits *recording, GError **error);

/* Fetches what is left, and adds the totals to the summary. */
extern bool lock_waits_summarise(LockWaits *recording, json_t *summary,
								 GError **error);

extern void lock_waits_free(LockWaits *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockWaits, lock_waits_free)

#endif /* TRACE_LOCK_WAITS_H */
