/*
 * conditionals.h
 *	  The branches of #if in a source file.
 */
#ifndef VALIDATE_CONDITIONALS_H
#define VALIDATE_CONDITIONALS_H

#include "common/base.h"

/* What stands between an #if, #elif or #else and the next of its kind */
typedef struct Conditional
{
	int opening; /* the line of its #if */
	int first;	 /* the line after its own directive */
	int end;	 /* the line of the directive that ends it */
	struct Conditional *parent;
	char *condition; /* "#ifdef A", or "the #else of #ifdef A" */
} Conditional;

/*
 * The Conditionals of a text in the order of their directives, less those that
 * hide nothing from a build, such as a header's guard.
 */
extern GPtrArray *conditionals_read(const char *text);

/*
 * The innermost branch that holds a line, or with "is_gap" the place just
 * before that line.  NULL if there is none.
 */
extern Conditional *conditionals_find(const GPtrArray *branches, int line,
									  bool is_removal);

#endif /* VALIDATE_CONDITIONALS_H */
