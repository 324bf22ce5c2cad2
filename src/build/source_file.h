/*
 * source_file.h
 *	  The source files that a build was compiled from.
 */
#ifndef BUILD_SOURCE_FILE_H
#define BUILD_SOURCE_FILE_H

#include "build/build.h"

/*
 * From a path in a build's debugging information, the part that is relative to
 * the top of PostgreSQL's source.  NULL if the file is not PostgreSQL's.
 */
extern char *source_file_name(const char *path);

/* The text of such a file, or NULL if the right version cannot be had */
extern char *source_file_read(const Build *build, const char *path);

#endif /* BUILD_SOURCE_FILE_H */
