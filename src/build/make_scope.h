/*
 * make_scope.h
 *	  The one directory in which make has anything to do, after a small edit.
 */
#ifndef BUILD_MAKE_SCOPE_H
#define BUILD_MAKE_SCOPE_H

#include "common/base.h"

/*
 * "tree" was fully built, and then the files "edited" were changed.  Returns a
 * directory in it, or NULL if make must visit them all.
 */
extern char *make_scope(const char *tree, const GPtrArray *edited);

#endif /* BUILD_MAKE_SCOPE_H */
