/*
 * server_log.h
 *	  Checkpoints, vacuums and recovery, as a server's log tells of them.
 */
#ifndef COLLECT_SERVER_LOG_H
#define COLLECT_SERVER_LOG_H

#include "common/base.h"

/*
 * Those that had not ended at "origin", a time from g_get_real_time().  Each is
 * an object: "event" (checkpoint or vacuum), and its "start" and "end" in
 * seconds from the origin.  One that is under way has no end.
 */
extern json_t *server_log_events_since(const char *log_path, gint64 origin);

/* How many of a kind began since, and have reached their "start" or "end" */
extern int server_log_count_events(const json_t *events, const char *kind,
								   const char *stage);

/* The CPU seconds of autovacuum workers whose pids are not "living" */
extern double server_log_past_workers(const char *log_path,
									  const char *const *living);

/* From the start of redo to its end or its target; NAN until it is there */
extern double server_log_redo_seconds(const char *log_path);

/* The first line that tells of an error or a crash, or NULL */
extern char *server_log_first_error(const char *log_path);

#endif /* COLLECT_SERVER_LOG_H */
