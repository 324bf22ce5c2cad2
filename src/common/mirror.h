/*
 * mirror.h
 *	  Copying a directory tree by writing only the blocks that differ.
 */
#ifndef COMMON_MIRROR_H
#define COMMON_MIRROR_H

#include "common/base.h"

/*
 * Makes the tree "to" a copy of "from", owners included.  A file with the same
 * size and modification time is taken to be the same.
 */
extern bool tree_mirror(const char *from, const char *to, GError **error);

/* Makes "to" a copy of hard links, or a plain one where there are none. */
extern bool tree_link(const char *from, const char *to, GError **error);

#endif /* COMMON_MIRROR_H */
