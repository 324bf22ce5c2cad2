/*
 * config.h
 *	  Everything that decides what a source build comes out as.
 */
#ifndef BUILD_CONFIG_H
#define BUILD_CONFIG_H

#include "build/build.h"

typedef struct Recipe
{
	Tarball *tarball;
	GPtrArray *our_patches; /* paths; NULL for a stock build */
	GPtrArray *user_patches;
	char *cc;
	GPtrArray *configure_args;
	json_t *description; /* all of the above, with files as checksums */
	char *key;			 /* the description's checksum */
} Recipe;

/* "major" may be NULL for the default one.  Fetches the source if need be. */
extern Recipe *recipe_new(const char *major, bool patched,
						  const BuildOptions *options, GError **error);

/* The compiler and flags of recipe_new(), with no source */
extern Recipe *recipe_for_tarball(const BuildOptions *options, GError **error);

/* With no source.  Its key leaves out the patches, which a snapshot has. */
extern Recipe *recipe_for_workshop(const BuildOptions *options, GError **error);
extern void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

/* Unpacks and patches the source into "tree". */
extern bool recipe_lay_out(const Recipe *recipe, const char *tree,
						   GError **error);

#endif /* BUILD_CONFIG_H */
