/*
 * prng.h
 *	  Random numbers, distributions and hashes for scripts.
 */
#ifndef DRIVER_PRNG_H
#define DRIVER_PRNG_H

#include <stdint.h>

typedef struct Prng
{
	uint64_t state[2];
} Prng;

extern Prng prng_seeded(uint64_t seed);
extern uint64_t prng_next(Prng *prng);
extern double prng_fraction(Prng *prng); /* in [0, 1) */

/* Each gives a number from 0 to count - 1. */
extern uint64_t prng_uniform(Prng *prng, uint64_t count);
extern uint64_t prng_exponential(Prng *prng, uint64_t count, double steepness);
extern uint64_t prng_gaussian(Prng *prng, uint64_t count, double sigmas);
extern uint64_t prng_zipfian(Prng *prng, uint64_t count, double exponent);

/* Puts the numbers 0 to count - 1 in a random order. */
extern void prng_order(Prng *prng, int *order, int count);

extern uint64_t hash_fnv1a(uint64_t value, uint64_t seed);
extern uint64_t hash_murmur2(uint64_t value, uint64_t seed);
extern uint64_t hash_permute(uint64_t value, uint64_t count, uint64_t seed);

#endif /* DRIVER_PRNG_H */
