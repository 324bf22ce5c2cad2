/*
 * psql_outline.h
 *	  What a psql script refers to outside itself.
 */
#ifndef DRIVER_PSQL_OUTLINE_H
#define DRIVER_PSQL_OUTLINE_H

#include "common/base.h"

#define PGBENCH_TABLE "pgbench_(?:accounts|branches|tellers|history)\\b"

typedef enum ReferenceKind
{
	REFERENCE_INCLUDE,			/* \i */
	REFERENCE_INCLUDE_RELATIVE, /* \ir */
	REFERENCE_INPUT,			/* \copy from, \lo_import */
	REFERENCE_OUTPUT,			/* \o, \g, \w, \copy to */
	REFERENCE_DIRECTORY,		/* \cd */
	REFERENCE_NEEDS_PGBENCH,	/* takes pgbench's tables to exist */
	REFERENCE_MAY_MAKE_PGBENCH, /* names them otherwise, or runs a program */
} ReferenceKind;

typedef struct Reference
{
	ReferenceKind kind;
	char *file; /* NULL if there is none, or it is worked out as psql runs */
	int line;
} Reference;

typedef struct Outline
{
	GArray *references; /* of Reference, in the script's order */
	json_t *variables;	/* an object whose keys are the names that it reads */

	/* The rest is private to psql_outline.c. */
	GString *partial; /* a line whose end has not come yet */
	int line;
	GString *statement; /* its latest words, with no comments or strings */
	char *closer;		/* what ends the quotation that is open, or NULL */
	bool escapes;		/* in that quotation */
	int comment_depth;
	bool is_copy;	 /* the statement began with COPY */
	bool in_data;	 /* of COPY FROM STDIN */
	bool saw_tables; /* pgbench's */
} Outline;

extern Outline *outline_new(void);
extern void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

/* Takes the script in pieces of any size, and then an empty one. */
extern void outline_feed(Outline *outline, const char *bytes, size_t size);

#endif /* DRIVER_PSQL_OUTLINE_H */
