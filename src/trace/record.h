/*
 * record.h
 *	  Recording what a running server's sessions wait for.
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
	bool holds;			 /* time how long the locks are held */
} TraceOptions;

/*
 * Records, and puts back any settings that it changed.  An interrupt only ends
 * the recording early.  Both connections must be new, and it takes over the
 * second.  Returns the stored result.
 */
extern json_t *trace_record(PGconn *conn, PGconn *second,
							const TraceOptions *options, GError **error);

#endif /* TRACE_RECORD_H */
