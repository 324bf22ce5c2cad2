/*
 * compile.h
 *	  Configuring, compiling and installing a tree, with either build system.
 */
#ifndef BUILD_COMPILE_H
#define BUILD_COMPILE_H

#include "build/build_dirs.h"
#include "build/config.h"

/* In order of what they reuse */
typedef enum CompileMode
{
	COMPILE_CLEAN, /* a new tree, which is configured first */
	COMPILE_AGAIN, /* one that was built before, and has changed */
	COMPILE_EDITS, /* ... in a way that installs the same set of files */
} CompileMode;

/*
 * Builds the tree, and installs it somewhere under "staging".  Gives that
 * prefix, which keeps working wherever it is moved.
 */
extern bool compile_tree(const BuildConfig *config, const BuildDirs *build_dirs,
						 CompileMode mode, char **prefix, GError **error);

/* Brings a configured tree up to date, all but its documentation. */
extern bool compile_world(const BuildDirs *build_dirs, GError **error);

/* Then builds a directory that "make world-bin" leaves out, if it is there. */
extern bool compile_directory(const BuildDirs *build_dirs, const char *dir,
							  GError **error);

#endif /* BUILD_COMPILE_H */
