/*
 * requests.h
 *	  Watching every request for an LWLock.
 */
#ifndef PG_DYNO_REQUESTS_H
#define PG_DYNO_REQUESTS_H

extern void requests_init(void);

#endif /* PG_DYNO_REQUESTS_H */
