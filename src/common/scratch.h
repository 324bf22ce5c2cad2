/*
 * scratch.h
 *	  Directories in the home that last for one command.
 */
#ifndef SCRATCH_H
#define SCRATCH_H

#include "common/home.h"

typedef struct Scratch
{
	char *dir;
	Fd lock;
} Scratch;

extern Scratch *scratch_new(GError **error);
extern void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/*
 * Removes those of commands that were killed, and the servers in them, unless
 * it is "only_counting".  Returns the bytes that they held.
 */
extern double scratch_sweep(bool only_counting);

#endif /* SCRATCH_H */
