/*
 * git_tree.h
 *	  The exact source of a git build: a revision, with any patches.
 */
#ifndef SOURCE_GIT_TREE_H
#define SOURCE_GIT_TREE_H

#include "common/scratch.h"
#include "source/repository.h"

/* Matches the start of a path that no build reads: documentation and tests */
#define INERT_PATH                                                             \
	"(doc/|(src/test|contrib|src/bin|src/pl)/(.*/)?(sql|expected|specs|t)/"    \
	".*\\.(sql|out|spec|pl)$|src/test/.*_schedule$|(.*/)?README)"

typedef struct GitTree
{
	Scratch *scratch; /* has the index, and any objects that are new */
	char **env;		  /* has git use those, and borrow the user's objects */
	char *commit;	  /* for the work tree, the commit that it is based on */
	char *tree;
	char *name;		 /* for messages */
	json_t *misfits; /* why each of our hooks that did not fit did not */
} GitTree;

/* The revision "." is the work tree as it stands, less what git ignores. */
extern GitTree *git_tree_new(const Repository *repository, const char *revision,
							 GError **error);
extern GitTree *git_tree_ref(GitTree *git_tree);
extern void git_tree_unref(GitTree *git_tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GitTree, git_tree_unref)

/* "paths" is a NULL-terminated list of patches. */
extern bool git_tree_patch(GitTree *git_tree, const char *const *paths,
						   GError **error);

extern bool git_tree_has(const GitTree *git_tree, const char *path);

/* Such as "18.6" or "19devel"; NULL if neither build system names one */
extern char *git_tree_version(const GitTree *git_tree);

/* Adds these files, whose paths are the same under "dir" as in the tree. */
extern bool git_tree_add(GitTree *git_tree, const char *dir,
						 const char *const *paths, GError **error);

/* A line of "git ls-tree" for each file that can matter to a build */
extern char *git_tree_listing(const GitTree *git_tree, GError **error);

/*
 * Brings the work tree "dir", which has the index "index", to the git tree.
 * Only files that differ are written.
 */
extern bool git_tree_check_out(const GitTree *git_tree, const char *dir,
							   const char *index, GError **error);

/* Removes from such a work tree what was built in one of its directories. */
extern bool git_tree_clean(const GitTree *git_tree, const char *dir,
						   const char *index, const char *subdir,
						   GError **error);

/*
 * Removes from it the generated files that came with a tarball, and has later
 * check-outs leave them alone.
 */
extern bool git_tree_remove_generated(const GitTree *git_tree, const char *dir,
									  const char *index, GError **error);

/* The other way: makes the git tree what that work tree has become. */
extern bool git_tree_check_in(GitTree *git_tree, const char *dir,
							  const char *index, GError **error);

/* Makes the git tree what its index has become, or a tree that it once was. */
extern bool git_tree_save(GitTree *git_tree, GError **error);
extern bool git_tree_reset(GitTree *git_tree, const char *tree, GError **error);

/* The trimmed output of a git command */
extern char *git_tree_ask(const GitTree *git_tree, const char *const *args,
						  GError **error);

/* The text of a file in any tree, or NULL if that has none */
extern char *git_tree_read(const GitTree *git_tree, const char *tree,
						   const char *path, GError **error);

/* Gives a file this text, and adds it if need be. */
extern bool git_tree_write(GitTree *git_tree, const char *path,
						   const char *text, GError **error);

/* The paths in which it differs from a tree or commit */
extern char **git_tree_changes(const GitTree *git_tree, const char *since,
							   GError **error);

#endif /* SOURCE_GIT_TREE_H */
