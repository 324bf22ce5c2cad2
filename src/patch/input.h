/*
 * input.h
 *	  Opening files, directories and archives, down to the patches in them.
 */
#ifndef PATCH_INPUT_H
#define PATCH_INPUT_H

#include "patch/input_file.h"

/* Returns an array of Piece.  Among the "paths", "-" is standard input. */
extern GPtrArray *intake_read(char **paths, GError **error);

/* The diffs of one plain file, however it was saved */
extern char *intake_read_diff(const char *path, GError **error);

/* The rest is for mail.c: mails hold files, and files hold mails. */
typedef struct Intake
{
	GPtrArray *pieces;
	size_t bytes;
	int files;
	int bundles;
} Intake;

/* Counts a file, mail or part against the limits, and goes a level deeper. */
extern bool intake_enter(Intake *intake, Origin *origin, GError **error);

/* Takes in a file of any kind. */
extern bool intake_add(Intake *intake, Origin origin, GBytes *bytes,
					   GError **error);

/* Takes in bytes that are no container. */
extern void intake_add_text(Intake *intake, const Origin *origin,
							GBytes *bytes);

#endif /* PATCH_INPUT_H */
