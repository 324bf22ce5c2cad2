/*
 * setup_file.h
 *	  One file that a set-up reads, and the SQL that it holds.
 */
#ifndef WORKLOAD_SETUP_FILE_H
#define WORKLOAD_SETUP_FILE_H

#include "build/build.h"
#include "driver/psql_outline.h"

typedef enum FileRole
{
	FILE_GIVEN,	   /* named by the user, to be run */
	FILE_RELATIVE, /* reached from such a one by relative names */
	FILE_ABSOLUTE, /* reached by an absolute name, so a copy will not do */
} FileRole;

typedef struct SetupFile
{
	FileRole role;
	char *name;	   /* for messages */
	char *path;	   /* absolute, on the machine where it was first read */
	char *sha256;  /* empty for a directory */
	GBytes *bytes; /* NULL if it is too large to keep, or a directory */
	bool piped;	   /* cannot be read from "path" again */
	bool reported; /* its warnings have been given */
} SetupFile;

/* Keeps the bytes if there are no more than "keep_limit". */
extern SetupFile *setup_file_read(const char *name, const char *path,
								  FileRole role, size_t keep_limit,
								  GError **error);
extern SetupFile *setup_file_from_text(const char *name, const char *text);
extern void setup_file_free(SetupFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SetupFile, setup_file_free)

/* Is it at its path on this machine, as it was when it was read? */
extern bool setup_file_is_in_place(const SetupFile *file);

/* Its text as text_read() gives it.  NULL if it is large, or not text. */
extern char *setup_file_text(const SetupFile *file);

/* Refuses a given file that is neither SQL nor a dump. */
extern Outline *setup_file_outline(const SetupFile *file, GError **error);

/*
 * Gives the path of a script that psql can run: "path" itself if that will do,
 * and else "converted", which it writes.  "path" is the file or a copy of it.
 */
extern const char *setup_file_to_sql(const SetupFile *file, const char *path,
									 const char *converted, const Build *build,
									 double timeout, GError **error);

extern json_t *setup_file_pack(const SetupFile *file);
extern SetupFile *setup_file_unpack(json_t *packed); /* NULL if damaged */

#endif /* WORKLOAD_SETUP_FILE_H */
