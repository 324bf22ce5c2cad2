/*
 * landlock.h
 *	  Restricting a process's access to files with Linux's Landlock.
 */
#ifndef COMMON_LANDLOCK_H
#define COMMON_LANDLOCK_H

#include "common/files.h"

typedef enum LandlockAccess
{
	LANDLOCK_READ, /* and execute */
	LANDLOCK_WRITE
} LandlockAccess;

/* Why Landlock cannot be used here, or NULL if it can */
extern const char *landlock_problem(void);

/*
 * A ruleset that allows no file, or -1.  Where the kernel can, it also refuses
 * TCP connections, and signals and abstract sockets that lead outside.
 */
extern Fd landlock_new(GError **error);

/* Allows these files and trees, as far as they exist.  "paths" may be NULL. */
extern bool landlock_allow(Fd ruleset, LandlockAccess access,
						   const char *const *paths, GError **error);

/* Restricts this process, between fork and exec.  Sets errno if it cannot. */
extern bool landlock_enter(Fd ruleset);

#endif /* COMMON_LANDLOCK_H */
