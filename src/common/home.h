/*
 * home.h
 *	  Where our own files are, and where the user's are kept.
 */
#ifndef HOME_H
#define HOME_H

#include "common/files.h"

/* A path among the files that ship with pgdyno: patches/, bench/ and so on. */
extern char *shipped_path(const char *relative);

/* A directory in PGDYNO_HOME, made if need be.  "." is the home itself. */
extern char *home_dir(const char *relative, GError **error);

/*
 * A directory in the home for the length of one command.  Should the command
 * be killed, the next one that needs scratch space removes it.
 */
typedef struct Scratch
{
	char *dir;
	Fd lock;
} Scratch;

extern Scratch *scratch_new(GError **error);
extern void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

#endif /* HOME_H */
