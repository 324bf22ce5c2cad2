/*
 * dependencies.h
 *	  The object files into which a build compiled each changed source.
 */
#ifndef VALIDATE_DEPENDENCIES_H
#define VALIDATE_DEPENDENCIES_H

#include "build/compile.h"
#include "validate/changes.h"

/*
 * Returns an object with a key for each change that the compiler read.  Each
 * value maps a directory to an array of the names of objects in it, and may be
 * empty.  "build_dirs" holds a finished build made with --enable-depend.
 */
extern json_t *dependencies_find(const BuildDirs *build_dirs,
								 const GPtrArray *changes);

/* The target of a dependency file's first rule, then what it depends on */
extern char **dependencies_read_rule(const char *text);

/* Runs make on some objects of one directory, with more flags for the compiler.
 */
extern bool dependencies_remake(const BuildDirs *build_dirs, const char *dir,
								const json_t *objects, const char *flags,
								Command command, GError **error);

#endif /* VALIDATE_DEPENDENCIES_H */
