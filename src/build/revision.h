/*
 * revision.h
 *	  Builds of git revisions, and their cache.
 */
#ifndef BUILD_REVISION_H
#define BUILD_REVISION_H

#include "build/build.h"
#include "build/config.h"
#include "source/git_tree.h"

/* The revision, with the patches that the options ask for */
extern GitTree *revision_git_tree(const char *revision,
								  const BuildOptions *options, GError **error);

/* The same for a release */
extern GitTree *revision_of_tarball(const Tarball *tarball, bool instrument,
									const BuildOptions *options,
									GError **error);

/*
 * Adds to options->leave_out the hooks that --instrument cannot fit to a SPEC.
 * Do it for all that are to be compared, before building any.
 */
extern bool revision_note_misfits(const char *spec, BuildOptions *options,
								  GError **error);

/* With "keep", the build is never evicted. */
extern Build *revision_build_tree(const char *spec, const BuildConfig *config,
								  GitTree *git_tree, bool keep, GError **error);

extern Build *revision_build(const char *spec, const char *revision,
							 const BuildOptions *options, GError **error);

/*
 * Checksums of all that would go into such a build, without building it.  Fails
 * if the patches do not apply.
 */
extern char *revision_source(const char *revision, const BuildOptions *options,
							 GError **error);

#endif /* BUILD_REVISION_H */
