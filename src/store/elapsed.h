/*
 * elapsed.h
 *	  How much measuring a stored cell has had.
 */
#ifndef STORE_ELAPSED_H
#define STORE_ELAPSED_H

#include "common/base.h"

typedef struct Effort
{
	int rounds;
	double seconds;		  /* of whole visits, with the starting of servers */
	double build_seconds; /* of kernels, apart from that */
} Effort;

/* The seconds that a boot hook spent building the sample's kernel, or 0 */
extern double effort_of_boot(const json_t *sample);

/* "cell" may be NULL. */
extern Effort effort_of(const json_t *cell);

#endif /* STORE_ELAPSED_H */
