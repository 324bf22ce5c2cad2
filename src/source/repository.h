/*
 * repository.h
 *	  The user's git repository, which is only read, or fetched into.
 */
#ifndef SOURCE_REPOSITORY_H
#define SOURCE_REPOSITORY_H

#include "common/base.h"

typedef enum Project
{
	PROJECT_POSTGRESQL,
	PROJECT_LINUX,
	PROJECT_EXTENSION, /* in the repository's directory "dir" */
} Project;

typedef struct Repository
{
	char *dir;		 /* any directory in it */
	char *objects;	 /* its object directory */
	char *work_tree; /* NULL if it is bare */
	char *promisor;	 /* the remote of a partial clone, or NULL */
	bool is_shallow; /* when it was opened */
	Project project; /* whose source it is to hold */
} Repository;

/* "dir" is NULL for the current directory. */
extern Repository *repository_open(const char *dir, GError **error);

/* The same, and says whether it failed only because there is none. */
extern Repository *repository_find(const char *dir, bool *is_absent,
								   GError **error);
extern void repository_free(Repository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, repository_free)

/* Runs a git command that changes nothing, and returns its trimmed output. */
extern char *repository_ask(const Repository *repository,
							const char *const *args, GError **error);

/* The full id of any object, or NULL if the name is unknown */
extern char *repository_resolve(const Repository *repository, const char *name);

/* Runs "git fetch" with no prompt.  "input" is for --stdin, or NULL. */
extern bool repository_fetch(const Repository *repository,
							 const char *const *args, const char *input,
							 GError **error);

/* The full id of a commit, which must hold the project's source. */
extern char *repository_commit(const Repository *repository,
							   const char *revision, GError **error);

/*
 * Gives the id that a name stands for, or NULL if it is unknown or holds no
 * PostgreSQL.  Fails only if git has trouble of another kind.
 */
extern bool repository_seek(const Repository *repository, const char *name,
							char **commit, GError **error);

/* Its "subject", "author" and "date" */
extern json_t *repository_describe(const Repository *repository,
								   const char *commit);

#endif /* SOURCE_REPOSITORY_H */
