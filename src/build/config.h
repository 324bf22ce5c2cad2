/*
 * config.h
 *	  Everything that decides what a source build comes out as.
 */
#ifndef BUILD_CONFIG_H
#define BUILD_CONFIG_H

#include "build/build_system.h"
#include "source/tarball.h"

typedef struct BuildOptions
{
	FetchOptions fetch;
	gboolean assertions;
	char **configure_args;
	char *cflags;
	char *build_system; /* one of build_system_names, or NULL */
	char **patches;
	char **leave_out;  /* names of our hooks */
	char **extensions; /* see extension.h; only for commands that measure */

	/* For git:REV */
	char *repo;
	gboolean instrument;
	bool keep; /* the prefix outlasts the command, so it is never evicted */
} BuildOptions;

typedef struct BuildConfig
{
	BuildSystem system;
	char *cc;
	GPtrArray *configure_args;
	char *flags_key; /* a checksum of those, and of the compiler's version */
	json_t *description; /* all that goes in, with files as checksums */

	/* Only for a pinned release */
	Tarball *tarball;
	bool is_patched; /* with our own patches and modules */
	char *key;		 /* the description's checksum */
} BuildConfig;

/* "major" may be NULL for the default one.  Fetches the source if need be. */
extern BuildConfig *build_config_new(const char *major, bool patched,
									 const BuildOptions *options,
									 GError **error);

/* For a source that the caller has */
extern BuildConfig *build_config_for_tree(BuildSystem system,
										  const BuildOptions *options,
										  GError **error);

/* Those two do this too; it is for a caller that reads the patches earlier. */
extern bool build_config_check_patches(const BuildOptions *options,
									   GError **error);

/* A checksum of the compiler and flags that no later pgdyno may change */
extern char *build_config_fingerprint(const BuildConfig *config);

extern void build_config_free(BuildConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildConfig, build_config_free)

#endif /* BUILD_CONFIG_H */
