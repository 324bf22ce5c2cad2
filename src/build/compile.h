/*
 * compile.h
 *	  Running PostgreSQL's configure and make.
 */
#ifndef COMPILE_H
#define COMPILE_H

#include "build/recipe.h"

/*
 * Builds "tree" and installs it somewhere under "staging".  Returns that
 * prefix, which keeps working wherever it is moved.
 */
extern char *compile_tree(const Recipe *recipe, const char *tree,
						  const char *staging, const char *log, GError **error);

#endif /* COMPILE_H */
