/*
 * home.h
 *	  Finding the installed data files, and pgdyno's home directory.
 */
#ifndef COMMON_HOME_H
#define COMMON_HOME_H

#include "common/files.h"

#define HOME_ADVICE "set PGDYNO_HOME to a directory you can write"

/* The path of the pgdyno that is running */
extern const char *own_program(void);

/* A path among the files that ship with pgdyno: patches/, bench/ and so on. */
extern char *shipped_path(const char *relative);

/* A directory in PGDYNO_HOME, made if need be.  "." is the home itself. */
extern char *home_dir(const char *relative, GError **error);

/*
 * Fails if the home's disk is as good as full.  What failed for that reason may
 * have had no room to say so.  An *error that is set already is added to.
 */
extern bool home_check_space(GError **error);

/* The same as home_dir(), but NULL if it is not there yet */
extern char *home_peek(const char *relative);

#endif /* COMMON_HOME_H */
