/*
 * contender.h
 *	  The operands of compare: [NAME=]SPEC[+PATCH]...
 */
#ifndef BUILD_CONTENDER_H
#define BUILD_CONTENDER_H

#include "build/build.h"

typedef struct Contender
{
	char *name; /* the user's, or else one made of the operand */
	bool is_named;
	char *spec;
	GPtrArray *patches;
	Build *build; /* NULL until the caller sets it */
} Contender;

/* Returns an array of Contender, whose names all differ. */
extern GPtrArray *contenders_parse(char *const *operands, GError **error);

#endif /* BUILD_CONTENDER_H */
