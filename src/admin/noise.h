/*
 * noise.h
 *	  Measuring the smallest change that this machine can detect.
 */
#ifndef ADMIN_NOISE_H
#define ADMIN_NOISE_H

#include "build/build.h"

/* An optimised build that the cache has ready, or NULL */
extern Build *noise_find_build(void);

/*
 * Compares a build with itself, or with none a busy loop with itself, and
 * stores nothing.  Gives "basis", "rounds", "round_sd", and the fraction that
 * is "resolvable" in a minute.
 */
extern json_t *noise_measure(Build *build, double seconds, GError **error);

#endif /* ADMIN_NOISE_H */
