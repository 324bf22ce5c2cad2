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

/* The rest is for mail.c: mails hold files, and files hold mails. */
typedef struct Input
{
	GPtrArray *input_files;
	size_t bytes;
	int files;
	int bundles;
} Input;

/* Counts a file, mail or part against the limits, and goes a level deeper. */
extern bool input_enter(Input *input, Origin *origin, GError **error);

/* Takes in a file of any kind. */
extern bool input_add(Input *input, Origin origin, GBytes *bytes,
					  GError **error);

/* Takes in bytes that are no container. */
extern void input_add_text(Input *input, const Origin *origin, GBytes *bytes);

#endif /* PATCH_INPUT_H */
