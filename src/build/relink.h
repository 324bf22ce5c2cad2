/*
 * relink.h
 *	  Relinking postgres and its modules, with the object files in random order.
 */
#ifndef BUILD_RELINK_H
#define BUILD_RELINK_H

#include "build/build.h"
#include "common/account.h"

/* Why a build has no can_relink, as a clause */
extern char *relink_obstacle(const Build *build);

/*
 * The names of the modules that are to be relinked when two builds are
 * compared.  "work" is any text that may name the modules that will be loaded.
 */
extern GPtrArray *relink_choose_modules(const Build *a, const Build *b,
										const char *work);

/*
 * Makes "prefix" anew as an installation whose bin/postgres and "modules" have
 * the seed's layout.  All else in it is a symbolic link into the build.  What
 * it shares with "other", which may be NULL, gets the same addresses in both.
 */
extern bool relink_build(const Build *build, const Build *other, guint32 seed,
						 const GPtrArray *modules, const char *prefix,
						 GError **error);

/* Runs one of the commands of RELINK_FILE in "dir".  "account" may be NULL. */
extern bool relink_try(const json_t *argv, const char *dir, const char *output,
					   const Account *account, GError **error);

#endif /* BUILD_RELINK_H */
