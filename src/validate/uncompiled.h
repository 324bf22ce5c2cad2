/*
 * uncompiled.h
 *	  Which of a series' changes the compiler did not see.
 */
#ifndef VALIDATE_UNCOMPILED_H
#define VALIDATE_UNCOMPILED_H

#include "build/compile.h"
#include "validate/changes.h"

/*
 * Adds the fields "compiled", "not_compiled" and "not_built" of doc/validate.md
 * to "build", which must have "features".  "build_dirs" holds a finished build
 * made with --enable-depend.  Its sources are edited, so it is useless after.
 */
extern bool uncompiled_find(const BuildDirs *build_dirs,
							const GPtrArray *changes, json_t *build,
							GError **error);

#endif /* VALIDATE_UNCOMPILED_H */
