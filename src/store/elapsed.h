/*
 * elapsed.h
 *	  The rounds and seconds that a stored cell has been measured for.
 */
#ifndef STORE_ELAPSED_H
#define STORE_ELAPSED_H

#include "common/base.h"

typedef struct Elapsed
{
	int rounds;
	double seconds;		  /* of whole rounds, with the starting of servers */
	double build_seconds; /* of kernels, apart from that */
} Elapsed;

/* The seconds that a boot hook spent building the sample's kernel, or 0 */
extern double elapsed_of_boot(const json_t *sample);

/* "cell" may be NULL. */
extern Elapsed elapsed_of(const json_t *cell);

#endif /* STORE_ELAPSED_H */
