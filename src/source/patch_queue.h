/*
 * patch_queue.h
 *	  Upstream's source with our patches and modules laid over it.
 */
#ifndef SOURCE_PATCH_QUEUE_H
#define SOURCE_PATCH_QUEUE_H

#include "source/git_tree.h"
#include "source/tarball.h"

/* The paths of our patches for a major version, in order. */
extern GPtrArray *patch_queue_patches(const char *major, GError **error);

/* Our modules' source files, as paths from the top of a tree. */
extern GPtrArray *patch_queue_module_files(void);

/* Adds the names and contents of our modules' files to a checksum. */
extern bool patch_queue_checksum_modules(GChecksum *checksum, GError **error);

/* A release, as the only commit of a repository that is made on first use */
extern GitTree *patch_queue_upstream_tree(const Tarball *tarball,
										  GError **error);

/* Makes "dir" a git repository: upstream, each patch, then our modules. */
extern bool patch_queue_make_repository(const Pin *pin,
										const FetchOptions *options,
										const char *dir, GError **error);

#endif /* SOURCE_PATCH_QUEUE_H */
