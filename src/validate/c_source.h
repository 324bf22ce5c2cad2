/*
 * c_source.h
 *	  Where a C file has its functions, and which of its lines have code.
 */
#ifndef VALIDATE_C_SOURCE_H
#define VALIDATE_C_SOURCE_H

#include "common/base.h"

typedef struct CFunction
{
	char *name;
	int first; /* the line of its return type */
	int last;
	size_t body; /* the offset after its opening brace */
} CFunction;

typedef struct CSource
{
	GArray *functions;	  /* of CFunction, in order */
	GByteArray *has_code; /* for each line */
} CSource;

/* Takes any text.  Macros are not expanded, and no #if is evaluated. */
extern CSource *c_source_read(const char *text);
extern void c_source_free(CSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CSource, c_source_free)

/* Has the line more than comments and spaces? */
extern bool c_source_has_code(const CSource *source, int line);

/* The name of the function that a line is part of, or NULL */
extern const char *c_source_function_at(const CSource *source, int line);

#endif /* VALIDATE_C_SOURCE_H */
