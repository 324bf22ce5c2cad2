/*
 * scratch.h
 *	  Directories in the home that last for one command.
 */
#ifndef COMMON_SCRATCH_H
#define COMMON_SCRATCH_H

#include "common/home.h"

typedef struct Scratch
{
	char *dir;
	Fd lock;
} Scratch;

extern Scratch *scratch_new(GError **error);
extern void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

typedef enum Sweep
{
	SWEEP_OWN,	 /* of this machine */
	SWEEP_ALL,	 /* also from when it had another name, as containers do */
	SWEEP_COUNT, /* the same, but it removes nothing */
} Sweep;

/* Removes those of killed commands, and their servers.  Returns their bytes. */
extern double scratch_sweep(Sweep how);

#endif /* COMMON_SCRATCH_H */
