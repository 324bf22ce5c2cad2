/*
 * prng.c
 *	  Random numbers, distributions and hashes for scripts.
 *
 * The algorithms, and the order in which they draw, are those of pgbench 15
 * and later.  The same seed therefore gives the same values, which lets the
 * tests compare the two number for number.
 */
#include "driver/prng.h"

#include <math.h>

static uint64_t
rotate_left(uint64_t bits, int by)
{
	return bits << by | bits >> (64 - by);
}

/* Steele, Lea and Flood's SplitMix64 spreads the seed over the state. */
Prng
prng_seeded(uint64_t seed)
{
	Prng prng;

	for (int i = 0; i < 2; i++)
	{
		uint64_t mixed = seed + (i + 1) * 0x9e3779b97f4a7c15;

		mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
		mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
		prng.state[i] = mixed ^ mixed >> 31;
	}
	return prng;
}

/* Blackman and Vigna's xoroshiro128** */
uint64_t
prng_next(Prng *prng)
{
	uint64_t first = prng->state[0];
	uint64_t both = first ^ prng->state[1];

	*prng = (Prng){
		{rotate_left(first, 24) ^ both ^ both << 16, rotate_left(both, 37)}};
	return rotate_left(first * 5, 7) * 9;
}

double
prng_fraction(Prng *prng)
{
	return (double) (prng_next(prng) >> 12) * 0x1p-52;
}

/* Takes as many top bits as are needed, until they fall in range. */
uint64_t
prng_uniform(Prng *prng, uint64_t count)
{
	while (count > 1)
	{
		uint64_t drawn = prng_next(prng) >> __builtin_clzll(count - 1);

		if (drawn < count)
			return drawn;
	}
	return 0;
}

static uint64_t
scale(double fraction, uint64_t count)
{
	/* Rounding can reach the end of the range, and a tiny parameter NAN. */
	double place = fraction * (double) count;

	return place >= 0 && place < (double) count ? (uint64_t) place : count - 1;
}

/* The inverse of the distribution function, cut off at "steepness" */
uint64_t
prng_exponential(Prng *prng, uint64_t count, double steepness)
{
	double tail = exp(-steepness);
	double survival = tail + (1 - tail) * (1 - prng_fraction(prng));

	return scale(-log(survival) / steepness, count);
}

/* Box and Muller, drawing again outside "sigmas" */
uint64_t
prng_gaussian(Prng *prng, uint64_t count, double sigmas)
{
	for (;;)
	{
		double radius = sqrt(-2 * log(1 - prng_fraction(prng)));
		double normal = radius * sin(2 * M_PI * (1 - prng_fraction(prng)));

		if (normal >= -sigmas && normal < sigmas)
			return scale((normal + sigmas) / (2 * sigmas), count);
	}
}

/* Devroye's rejection method (Non-Uniform Random Variate Generation, X.6.1) */
uint64_t
prng_zipfian(Prng *prng, uint64_t count, double exponent)
{
	double excess = exponent - 1;
	double bound = pow(2, excess);

	while (count > 1)
	{
		double rank = floor(pow(prng_fraction(prng), -1 / excess));
		double step = pow(1 + 1 / rank, excess);

		if (prng_fraction(prng) * rank * (step - 1) / (bound - 1) <=
				step / bound &&
			rank <= (double) count)
			return (uint64_t) rank - 1;
	}
	return 0;
}

void
prng_order(Prng *prng, int *order, int count)
{
	for (int i = 0; i < count; i++)
	{
		uint64_t other = prng_uniform(prng, i + 1);

		order[i] = i;
		order[i] = order[other];
		order[other] = i;
	}
}

uint64_t
hash_fnv1a(uint64_t value, uint64_t seed)
{
	uint64_t hash = 0xcbf29ce484222325 ^ seed;

	for (int shift = 0; shift < 64; shift += 8)
		hash = (hash ^ (uint8_t) (value >> shift)) * 0x100000001b3;
	return hash;
}

static uint64_t
fold(uint64_t bits)
{
	return bits ^ bits >> 47;
}

/* Appleby's MurmurHash64A, of eight bytes */
uint64_t
hash_murmur2(uint64_t value, uint64_t seed)
{
	const uint64_t factor = 0xc6a4a7935bd1e995;
	uint64_t hash = seed ^ 8 * factor ^ fold(value * factor) * factor;

	return fold(fold(hash * factor) * factor);
}

/* A random bijection on the numbers of "bits" bits; others stay put. */
static uint64_t
scramble(Prng *prng, uint64_t value, int bits)
{
	uint64_t mask = ((uint64_t) 1 << bits) - 1;
	uint64_t odd = prng_next(prng) | 1;
	uint64_t flips = prng_next(prng);
	uint64_t mixed = (value * odd ^ flips) & mask;

	return value > mask ? value : (mixed << 1 | mixed >> (bits - 1)) & mask;
}

/* Each pass scrambles the bottom of the range and the top, then rotates it. */
uint64_t
hash_permute(uint64_t value, uint64_t count, uint64_t seed)
{
	Prng prng = prng_seeded(seed);
	int bits = 63 - __builtin_clzll(count);
	uint64_t last = count - 1;

	value %= count;
	for (int pass = 0; pass < 6 && count > 1; pass++)
	{
		value = scramble(&prng, value, bits);
		value = last - scramble(&prng, last - value, bits);
		value = (value + prng_uniform(&prng, count)) % count;
	}
	return value;
}
