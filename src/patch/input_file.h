/*
 * input_file.h
 *	  One file or mail of the input, and its place in a series.
 */
#ifndef PATCH_INPUT_FILE_H
#define PATCH_INPUT_FILE_H

#include "patch/branch.h"

/* How some bytes reached us.  Any of the strings may be NULL. */
typedef struct Origin
{
	const char *source;	   /* the file that the user named */
	const char *name;	   /* of the innermost file or attachment */
	const char *container; /* the archive, or file of several commits */
	const char *subject;   /* of the patch, and not of a mail that carries it */
	const char *author;
	gint64 date; /* when it was mailed; 0 if it was not, or nothing says */
	bool mailed;
	bool is_discussion; /* shown in a discussion, rather than submitted */
	bool nocfbot;		/* named so that cfbot ignores it */
	int posting;		/* equal for files sent together; 0 outside a mail */
	int depth;
} Origin;

#define NOCFBOT_NAME "(?i)(^|/)no-?cfbot[^/]*$|[-_.]no-?cfbot$"

typedef enum InputFileKind
{
	INPUT_FILE_PATCH,
	INPUT_FILE_COVER,
	INPUT_FILE_SCRIPT,
	INPUT_FILE_DAMAGED, /* ought to be a patch, and cannot be read */
} InputFileKind;

typedef struct InputFile
{
	InputFileKind kind;
	char *name;	 /* the file's, or else the subject */
	char *title; /* the subject without its tags; may be NULL */
	char *author;
	gint64 date;
	bool mailed;
	bool is_discussion;
	bool nocfbot;
	bool is_txt; /* mailed as .txt, which cfbot ignores too */
	int posting;
	Label label;

	/* As in "v3 2/5"; 0 where nothing says */
	int version;
	int number;
	int total;
	char *stem; /* what all versions' names have in common */

	char *diff;
	char *base_commit; /* may be NULL */
	char *damage;
} InputFile;

/* NULL if the text is of no interest.  "text" is NULL for a binary file. */
extern InputFile *input_file_new(const Origin *origin, const char *text);
extern InputFile *input_file_damaged(const Origin *origin, const char *damage);
extern void input_file_free(InputFile *file);

/* Would the two stand in the same place of a series? */
extern bool input_file_same_position(const InputFile *a, const InputFile *b);

/* Are they named alike, but for their versions and branches? */
extern bool input_file_same_name(const InputFile *a, const InputFile *b);

/* What a subject says of its mail */
extern bool subject_is_reply(const char *subject);
extern bool subject_is_patch(const char *subject);
extern int subject_total(const char *subject);

#endif /* PATCH_INPUT_FILE_H */
