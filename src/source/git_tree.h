/*
 * git_tree.h
 *	  The exact source of a git build: a revision, with any patches.
 */
#ifndef SOURCE_GIT_TREE_H
#define SOURCE_GIT_TREE_H

#include "common/scratch.h"
#include "source/repository.h"

typedef struct Snapshot
{
	Scratch *scratch; /* has the index, and any objects that are new */
	char **env;		  /* has git use those, and borrow the user's objects */
	char *commit;	  /* for the work tree, the commit that it is based on */
	char *tree;
} Snapshot;

/* The revision "." is the work tree as it stands, less what git ignores. */
extern Snapshot *snapshot_new(const Repository *repository,
							  const char *revision, GError **error);
extern void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* "paths" is a NULL-terminated list of patches. */
extern bool snapshot_patch(Snapshot *snapshot, const char *const *paths,
						   GError **error);

/* The first number of its version, or "0" if configure names none */
extern char *snapshot_major(const Snapshot *snapshot, GError **error);

/* Adds our patches and modules. */
extern bool snapshot_instrument(Snapshot *snapshot, GError **error);

/* A line of "git ls-tree" for each file that can matter to a build */
extern char *snapshot_listing(const Snapshot *snapshot, GError **error);

/*
 * Brings the work tree "dir", which has the index "index", to the snapshot.
 * Only files that differ are written.
 */
extern bool snapshot_check_out(const Snapshot *snapshot, const char *dir,
							   const char *index, GError **error);

/* The other way: makes the snapshot what that work tree has become. */
extern bool snapshot_check_in(Snapshot *snapshot, const char *dir,
							  const char *index, GError **error);

/* Makes the snapshot what its index has become, or a tree that it once was. */
extern bool snapshot_save(Snapshot *snapshot, GError **error);
extern bool snapshot_reset(Snapshot *snapshot, const char *tree,
						   GError **error);

/* The trimmed output of a git command */
extern char *snapshot_ask(const Snapshot *snapshot, const char *const *args,
						  GError **error);

/* The paths in which it differs from a tree or commit */
extern char **snapshot_changes(const Snapshot *snapshot, const char *since,
							   GError **error);

#endif /* SOURCE_GIT_TREE_H */
