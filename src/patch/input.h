/*
 * input.h
 *	  Opening files, directories and archives, down to the patches in them.
 */
#ifndef PATCH_INPUT_H
#define PATCH_INPUT_H

#include "patch/input_file.h"

/* Returns an array of InputFile.  Among the "paths", "-" is standard input. */
extern GPtrArray *input_read(char **paths, GError **error);

/* The diffs of one plain file, however it was saved */
extern char *input_read_diff(const char *path, GError **error);

#endif /* PATCH_INPUT_H */
