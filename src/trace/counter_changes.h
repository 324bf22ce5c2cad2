/*
 * counter_changes.h
 *	  What pg_dyno's counters gained during a trace: WAL waits, and lock holds.
 */
#ifndef TRACE_COUNTER_CHANGES_H
#define TRACE_COUNTER_CHANGES_H

#include "trace/session.h"

/* Where they stand now */
extern json_t *counter_changes_read(const TraceSession *session, bool holds,
									GError **error);

/* Adds "wal_insert" and "holds" to the summary, from two such readings. */
extern bool counter_changes_summarise(const TraceSession *session,
									  const json_t *before, const json_t *after,
									  json_t *summary, GError **error);

#endif /* TRACE_COUNTER_CHANGES_H */
