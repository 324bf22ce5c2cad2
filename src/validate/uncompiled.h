/*
 * uncompiled.h
 *	  Which of a series' changes the compiler did not see.
 */
#ifndef VALIDATE_UNCOMPILED_H
#define VALIDATE_UNCOMPILED_H

#include "build/compile.h"
#include "validate/changes.h"

/*
 * Gives "build" the fields "compiled", "not_compiled" and "not_built" of
 * doc/validate.md; it must have "features".  The site holds a finished build
 * with --enable-depend, and is of no use for anything afterwards.
 */
extern bool uncompiled_find(const BuildDirs *build_dirs,
							const GPtrArray *changes, json_t *build,
							GError **error);

/* The target of a dependency file's first rule, then what it depends on */
extern char **uncompiled_read_rule(const char *text);

#endif /* VALIDATE_UNCOMPILED_H */
