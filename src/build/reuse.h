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
 * If only programs and libraries have changed in "tree" since, makes "prefix"
 * of those and of "last", and sets *installed.
 */
extern bool reuse_installation(const char *tree, const char *last,
							   const char *prefix, bool *installed,
							   GError **error);

/* Gives a prefix that was installed in full the RELINK_DIR of "last", if any.
 */
extern bool reuse_link_inputs(const char *last, const char *prefix,
							  GError **error);

#endif /* BUILD_REUSE_H */
