/*
 * microbench.h
 *	  Loads that measure the machine itself, with no server.
 */
#ifndef DRIVER_MICROBENCH_H
#define DRIVER_MICROBENCH_H

#include "common/base.h"

typedef enum Instrument
{
	INSTRUMENT_NONE,
	INSTRUMENT_LSEEK,
	INSTRUMENT_MEMORY,
	INSTRUMENT_STORAGE_READ,
	INSTRUMENT_STORAGE_WRITE,
} Instrument;

extern const char *const instrument_names[];

/* The program that it needs and that is not on PATH, or NULL. */
extern const char *instrument_lacks(Instrument instrument);

/*
 * How long it runs, beside servers whose rounds are this long (0 if untimed).
 */
extern double instrument_seconds(double round);

/*
 * Runs it in "workers" threads or processes, with its files in "dir".  Adds
 * "tps" (operations a second), "seconds" and, if it moves data,
 * "mb_per_second".
 */
extern bool instrument_run(Instrument instrument, int workers, double seconds,
						   const char *dir, json_t *metrics, GError **error);

#endif /* DRIVER_MICROBENCH_H */
