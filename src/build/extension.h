/*
 * extension.h
 *	  Building users' extensions with PGXS, into a private copy of a build.
 *
 * An extension is given as DIR, or as DIR@REV for that directory as it is in a
 * commit of its git repository.  Lists of them are NULL-terminated, or NULL.
 */
#ifndef BUILD_EXTENSION_H
#define BUILD_EXTENSION_H

#include "build/build.h"

/*
 * An array with each one's "name", and its "commit" or the "sha256" of its
 * files.  This finds a wrong directory or revision before anything is built.
 */
extern json_t *extensions_describe(char *const *specs, GError **error);

/*
 * A copy of a build with the extensions installed, which is removed with its
 * last reference.  With no extensions, it is the build itself.
 */
extern Build *extensions_install(Build *build, char *const *specs,
								 GError **error);

#endif /* BUILD_EXTENSION_H */
