/*
 * gc.h
 *	  Removing unused builds, caches and leftovers from the home directory.
 */
#ifndef ADMIN_GC_H
#define ADMIN_GC_H

#include "common/base.h"

/*
 * Returns what was "removed", with "what" and "bytes", and what was "kept",
 * with "what" and "why".  With "all", the caches that make builds quick go too.
 */
extern json_t *gc_run(bool all, bool dry_run, GError **error);

#endif /* ADMIN_GC_H */
