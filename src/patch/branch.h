/*
 * branch.h
 *	  Which of PostgreSQL's branches a patch is said to be for.
 */
#ifndef PATCH_BRANCH_H
#define PATCH_BRANCH_H

#include "common/base.h"

/* A bit for each major version, with all of 9.x as 9.  0 if nothing is said. */
typedef guint64 Branches;

#define MASTER_BIT 63
#define BRANCH_MASTER ((Branches) 1 << MASTER_BIT)

/* As in "-backpatch": for back branches, and it does not say which */
#define BRANCH_BACK ((Branches) 1)

/* The branch of a base */
typedef struct Branch
{
	int major; /* 0 if its source does not say */
	bool is_master;
} Branch;

typedef enum Certainty
{
	LABEL_SURE,
	LABEL_DOUBTFUL, /* "-16" may be a count, and "-master" end a title */
	LABEL_VERSION,	/* "v16" is most often the sixteenth version */
} Certainty;

typedef struct Label
{
	Branches branches;
	Certainty certainty;
} Label;

/*
 * Reads a file's name, which has lost its endings, and takes the label out of
 * it.  "title" is that of the commit in the file, or NULL.
 */
extern Label label_from_name(GString *name, const char *title);

/* As in "[PATCH v3 REL_16_STABLE]" */
extern Label label_from_subject(const char *subject);

/* That of the innermost directory in a file's path that has one */
extern Label label_from_directories(const char *path);

/* The bit of a major version, or 0 if there is none for it */
extern Branches branches_of_major(int major);

/* As in "PostgreSQL 13 to 15 and 17" or "master" */
extern char *branches_describe(Branches branches);

#endif /* PATCH_BRANCH_H */
