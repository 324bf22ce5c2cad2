/*
 * unpack.h
 *	  Opening files, directories and archives, down to the patches in them.
 */
#ifndef PATCH_UNPACK_H
#define PATCH_UNPACK_H

#include "patch/input_file.h"

/* Returns an array of InputFile.  Among the "paths", "-" is standard input. */
extern GPtrArray *unpack_input(char **paths, GError **error);

/* The diffs of one plain file, however it was saved */
extern char *unpack_diff(const char *path, GError **error);

#endif /* PATCH_UNPACK_H */
