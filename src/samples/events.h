/*
 * events.h
 *	  Checkpoints and vacuums, as a server's log tells of them.
 */
#ifndef EVENTS_H
#define EVENTS_H

#include "common/base.h"

/*
 * Those that began after "origin", a time from g_get_real_time().  Each is an
 * object: "event" (checkpoint or vacuum), and its "start" and "end" in seconds
 * from the origin.  One that is under way has no end.
 */
extern json_t *events_since(const char *log_path, gint64 origin);

/* How many of a kind have got as far as "stage": their "start" or "end". */
extern int events_count(const json_t *events, const char *kind,
						const char *stage);

#endif /* EVENTS_H */
