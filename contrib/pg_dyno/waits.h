/*
 * waits.h
 *	  Timing and counting waits for LWLocks.
 */
#ifndef PG_DYNO_WAITS_H
#define PG_DYNO_WAITS_H

extern void waits_init(void);

#endif /* PG_DYNO_WAITS_H */
