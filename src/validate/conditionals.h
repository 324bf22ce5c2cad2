/*
 * conditionals.h
 *	  The branches of #if in a source file.
 */
#ifndef VALIDATE_CONDITIONALS_H
#define VALIDATE_CONDITIONALS_H

#include "common/base.h"

/* The lines after an #if, #elif or #else, up to the next branch or #endif */
typedef struct Conditional
{
	int opening; /* the line of its #if */
	int first;	 /* the line after its own directive */
	int end;	 /* the line of the directive that ends it */
	struct Conditional *parent;
	char *condition; /* "#ifdef A", or "the #else of #ifdef A" */
	bool is_negated; /* it is compiled when a macro is not defined */
} Conditional;

/*
 * Returns the Conditionals of a text, in order.  Leaves out those that every
 * build takes, such as a header's include guard.
 */
extern GPtrArray *conditionals_read(const char *text);

/*
 * The innermost branch that holds a line, or NULL.  With "is_removal", it is
 * the branch that held the lines removed just before that line.
 */
extern Conditional *conditionals_find(const GPtrArray *branches, int line,
									  bool is_removal);

#endif /* VALIDATE_CONDITIONALS_H */
