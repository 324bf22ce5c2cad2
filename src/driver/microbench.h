/*
 * microbench.h
 *	  Benchmarks of the machine itself, with no server.
 */
#ifndef DRIVER_MICROBENCH_H
#define DRIVER_MICROBENCH_H

#include "common/base.h"

typedef enum Microbench
{
	MICROBENCH_NONE,
	MICROBENCH_LSEEK,
	MICROBENCH_MEMORY,
	MICROBENCH_STORAGE_READ,
	MICROBENCH_STORAGE_WRITE,
} Microbench;

extern const char *const microbench_names[];

/* The program that it needs and that is not on PATH, or NULL. */
extern const char *microbench_lacks(Microbench microbench);

/*
 * How long it runs, beside servers whose rounds are this long (0 if untimed).
 */
extern double microbench_seconds(double round);

/*
 * Runs it in "workers" threads or processes, with its files in "dir".  Adds
 * "tps" (operations a second), "seconds" and, if it moves data,
 * "mb_per_second".
 */
extern bool microbench_run(Microbench microbench, int workers, double seconds,
						   const char *dir, json_t *metrics, GError **error);

#endif /* DRIVER_MICROBENCH_H */
