/*
 * switches.h
 *	  Settings that turn an optimization off, to show what it is worth.
 */
#ifndef PG_DYNO_SWITCHES_H
#define PG_DYNO_SWITCHES_H

extern void switches_init(void);

#endif /* PG_DYNO_SWITCHES_H */
