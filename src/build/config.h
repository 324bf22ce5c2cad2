/*
 * config.h
 *	  Everything that decides what a source build comes out as.
 */
#ifndef BUILD_CONFIG_H
#define BUILD_CONFIG_H

#include "source/tarball.h"

typedef struct BuildOptions
{
	FetchOptions fetch;
	gboolean assertions;
	char **configure_args;
	char *cflags;
	char **patches;
	char **extensions; /* see extension.h; only for commands that measure */

	/* For git:REV */
	char *repo;
	gboolean instrument;
	bool keep; /* the prefix outlasts the command, so it is never evicted */
} BuildOptions;

typedef struct BuildConfig
{
	Tarball *tarball;
	GPtrArray *our_patches; /* paths; NULL for a stock build */
	GPtrArray *user_patches;
	char *cc;
	GPtrArray *configure_args;
	json_t *description; /* all of the above, with files as checksums */
	char *key;			 /* the description's checksum */
} BuildConfig;

/* "major" may be NULL for the default one.  Fetches the source if need be. */
extern BuildConfig *build_config_new(const char *major, bool patched,
									 const BuildOptions *options,
									 GError **error);

/* The compiler and flags of build_config_new(), with no source */
extern BuildConfig *build_config_for_tarball(const BuildOptions *options,
											 GError **error);

/* With no source.  Its key leaves out the patches, which a git tree has. */
extern BuildConfig *build_config_for_work_tree(const BuildOptions *options,
											   GError **error);
extern void build_config_free(BuildConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildConfig, build_config_free)

/* Unpacks and patches the source into "tree". */
extern bool build_config_lay_out(const BuildConfig *config, const char *tree,
								 GError **error);

#endif /* BUILD_CONFIG_H */
