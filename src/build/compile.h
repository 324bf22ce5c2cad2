/*
 * compile.h
 *	  Running PostgreSQL's configure and make.
 */
#ifndef COMPILE_H
#define COMPILE_H

#include "build/recipe.h"

typedef enum CompileMode
{
	COMPILE_ONCE,	  /* configures first, and removes the objects afterwards */
	COMPILE_AND_KEEP, /* leaves them, for the next mode */
	COMPILE_AGAIN,
} CompileMode;

/*
 * Builds "tree" and installs it somewhere under "staging".  Returns that
 * prefix, which keeps working wherever it is moved.  COMPILE_AGAIN needs
 * "last", where reuse_remember() has kept the installation before.
 */
extern char *compile_tree(const Recipe *recipe, const char *tree,
						  const char *staging, const char *log,
						  CompileMode mode, const char *last, GError **error);

#endif /* COMPILE_H */
