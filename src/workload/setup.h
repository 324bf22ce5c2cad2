/*
 * setup.h
 *	  The psql scripts and dumps of a set-up, with the files that they read.
 */
#ifndef WORKLOAD_SETUP_H
#define WORKLOAD_SETUP_H

#include "workload/setup_file.h"

/* What a set-up does with pgbench's tables */
typedef enum TableUse
{
	TABLES_UNNAMED,
	TABLES_NEEDED, /* it fails unless they are there */
	TABLES_OWN,	   /* it makes them, or might */
} TableUse;

typedef struct Setup
{
	char *name;			 /* that of its first file */
	GPtrArray *files;	 /* of SetupFile: each given one, then what it reads */
	char *directory;	 /* the current one, when they were read */
	bool uses_directory; /* some file is named from there */
	bool is_incomplete;	 /* it reads files whose names we could not tell */
	json_t *variables;	 /* an object whose keys are the names that it reads */
	TableUse tables;
} Setup;

/* "names" is a NULL-terminated list of at least one file. */
extern Setup *setup_read(const char *const *names, GError **error);
extern void setup_unref(Setup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setup, setup_unref)

/* For the functions below, "setup" may be NULL. */

extern Setup *setup_ref(Setup *setup);

/* Might it use this variable? */
extern bool setup_reads(const Setup *setup, const char *variable);

/*
 * Appends what tells it from another version of itself.  Stored results depend
 * on this being just the text, for one script that reads no file.
 */
extern void setup_describe(const Setup *setup, GString *description);

/* A list that is equal for two set-ups only if they do the same */
extern json_t *setup_contents(const Setup *setup);

/* As data, with its files as far as they are kept.  JSON's null for NULL. */
extern json_t *setup_pack(const Setup *setup);
extern bool setup_unpack(json_t *packed, Setup **setup, GError **error);

/*
 * Puts each file at its own path below "root".  Fails if one was too large to
 * keep, and is not in place.
 */
extern bool setup_copy_to(const Setup *setup, const char *root, GError **error);

/* Are all its files at their paths on this machine, as they were read? */
extern bool setup_is_in_place(const Setup *setup);

#endif /* WORKLOAD_SETUP_H */
