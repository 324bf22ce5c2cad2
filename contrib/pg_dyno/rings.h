/*
 * rings.h
 *	  Settings and counters for buffer rings, and the view pg_dyno_rings.
 */
#ifndef PG_DYNO_RINGS_H
#define PG_DYNO_RINGS_H

extern void rings_init(void);

#endif /* PG_DYNO_RINGS_H */
