/*
 * reuse.h
 *	  Reusing the previous installation's unchanged files for a new build.
 */
#ifndef BUILD_REUSE_H
#define BUILD_REUSE_H

#include "common/base.h"

/* Keeps as "last" the files of a prefix that has just been installed. */
extern bool reuse_remember(const char *prefix, const char *last,
						   GError **error);

/*
 * Starts "prefix" with what still holds of "last", now that "tree" has been
 * built again.  Sets *whole if that leaves nothing for "make install" to do.
 */
extern bool reuse_installation(const char *tree, const char *last,
							   const char *prefix, bool *whole, GError **error);

#endif /* BUILD_REUSE_H */
