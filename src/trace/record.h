/*
 * record.h
 *	  Recording the lock waits of a running server.
 */
#ifndef TRACE_RECORD_H
#define TRACE_RECORD_H

#include "cluster/sql.h"

typedef struct TraceOptions
{
	double seconds;
	double min_duration; /* seconds */
	const char *locks;	 /* names with commas between; "" for all */
	bool query_ids;		 /* turn compute_query_id on meanwhile */
	const char *path;	 /* NULL for a file in the home */
} TraceOptions;

/*
 * Turns tracing on, records, and puts the settings back.  An interrupt only
 * ends the recording early.  Returns the stored result.
 */
extern json_t *trace_record(PGconn *conn, const TraceOptions *options,
							GError **error);

#endif /* TRACE_RECORD_H */
