/*
 * build.h
 *	  An installed PostgreSQL, and the facts that a result records about it.
 */
#ifndef BUILD_BUILD_H
#define BUILD_BUILD_H

#include "common/scratch.h"
#include "source/git_tree.h"

#define OLDEST_MAJOR 13

/* Where a prefix keeps the object files and the commands for relink.c */
#define RELINK_DIR "lib/layout"
#define RELINK_FILE "link.json"
#define RELINK_FORMAT 1

/* In place of those, a clause that says why it cannot be relinked */
#define RELINK_REASON_FILE "reason.txt"

typedef struct Build
{
	char *spec; /* as the user gave it */
	char *prefix;
	int major;
	bool has_dyno;	 /* pg_dyno is installed there */
	bool can_relink; /* it can be linked again */
	Fd hold;		 /* a lock that keeps it in the cache, or -1 */
	json_t *facts;	 /* what a result records: version, compiler, flags... */

	/* Its source, if that is in git and not in the cache; else both NULL */
	GitTree *git_tree;
	char *tree;

	bool confined; /* its programs run in a sandbox */

	/* The build whose client programs are used instead of its own, or NULL */
	struct Build *trusted;

	/* If it is a copy with extensions: of what, and where; else both NULL */
	struct Build *original;
	Scratch *scratch;

	/* What these were when first asked for; a screen asks hundreds of times. */
	char *listing;
	char *settings;
} Build;

/* Describes a prefix that is already installed. */
extern Build *build_open(const char *spec, const char *prefix, GError **error);

/* The same for an untrusted build, which borrows the clients of "trusted" */
extern Build *build_open_confined(const char *spec, const char *prefix,
								  Build *trusted, GError **error);

/* Notes that it was compiled from what the git tree holds now. */
extern void build_set_source(Build *build, GitTree *git_tree);

extern Build *build_ref(Build *build);
extern void build_unref(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_unref)

extern char *build_program(const Build *build, const char *name);

/* A client program that may run with our own rights */
extern char *build_client(const Build *build, const char *name);

/* Changes "env" so that a shell finds the build's programs before others. */
extern char **build_put_first_in_path(const Build *build, char **env);

/* The trimmed output of one of its programs, or NULL if that fails */
extern char *build_ask(const Build *build, const char *name,
					   const char *const *options);

/* Its files, as tree_listing() gives them */
extern const char *build_listing(Build *build);

/* The output of "postgres --describe-config", or NULL */
extern const char *build_settings(Build *build);

/*
 * The versions of its catalog, control file and WAL, which must all agree for
 * one build to start on another's data.  NULL if it has no headers to say.
 */
extern char *build_data_format(const Build *build);

#endif /* BUILD_BUILD_H */
