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
 * The compiler's arguments for a linker that is faster than GNU ld.  NULL if
 * there is none, or if a build has chosen its own.
 */
extern const char *const *relink_choose_linker(const Build *a, const Build *b);

/* An object whose keys name the object files that are equal in both builds */
extern json_t *relink_shared_objects(const Build *a, const Build *b);

/* What is the same for both sides of a round */
typedef struct Layout
{
	guint32 seed;
	const GPtrArray *modules;
	const json_t *shared;	   /* these get the same addresses; may be NULL */
	const char *const *linker; /* may be NULL */
} Layout;

/*
 * Makes "prefix" anew as an installation whose bin/postgres and modules have
 * that layout.  All else in it is a symbolic link into the build.
 */
extern bool relink_build(const Build *build, const Layout *layout,
						 const char *prefix, GError **error);

/* Runs one of the commands of RELINK_FILE in "dir".  "account" may be NULL. */
extern bool relink_try(const json_t *argv, const char *dir, const char *output,
					   const Account *account, GError **error);

#endif /* BUILD_RELINK_H */
