/*
 * trace_file.h
 *	  Lock waits as a gzipped trace that Perfetto opens.
 */
#ifndef TRACE_TRACE_FILE_H
#define TRACE_TRACE_FILE_H

#include "common/base.h"

typedef struct TraceFile TraceFile;

extern TraceFile *tracefile_open(const char *path, GError **error);

/* Takes a row of pg_dyno_trace(). */
extern void tracefile_add(TraceFile *file, const json_t *wait);

/* Ends the file with a summary.  Any error in writing shows here. */
extern bool tracefile_finish(TraceFile *file, const json_t *summary,
							 GError **error);

/* Removes the file, unless it was finished. */
extern void tracefile_free(TraceFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceFile, tracefile_free)

#endif /* TRACE_TRACE_FILE_H */
