/*
 * compile.h
 *	  Running PostgreSQL's configure and make.
 */
#ifndef BUILD_COMPILE_H
#define BUILD_COMPILE_H

#include "build/config.h"
#include "common/command.h"

typedef enum CompileMode
{
	COMPILE_ONCE,	  /* configures first, and removes the objects afterwards */
	COMPILE_AND_KEEP, /* leaves them, for the next mode */
	COMPILE_AGAIN,
} CompileMode;

/* Where a build is made */
typedef struct BuildDirs
{
	const char *tree;
	const char *staging; /* NULL to install nothing */
	const char *log;
	const char *last; /* for COMPILE_AGAIN: see reuse_remember() */

	/* If not NULL, the tree is not trusted, and can write nowhere else. */
	const char *writable_dir;
	const char *locale; /* NULL for C */
} BuildDirs;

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

/* Runs make in the tree.  "command" has its arguments, and may watch it. */
extern bool compile_make(const BuildDirs *build_dirs, Command command,
						 GError **error);

#endif /* BUILD_COMPILE_H */
