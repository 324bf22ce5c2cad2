/*
 * base.h
 *	  What a series is applied to, and measured against.
 */
#ifndef VALIDATE_BASE_H
#define VALIDATE_BASE_H

#include "build/spec.h"
#include "patch/branch.h"
#include "source/git_tree.h"

typedef struct Base
{
	char *spec; /* with a revision as its commit id */
	const BuildOptions *options;
	GitTree *git_tree; /* the series is applied in here */
	char *tree;		   /* the id of the unpatched tree */
	bool is_instrumented;
	BuildSystem system; /* for the series too */
	Branch branch;
	json_t *facts; /* "base" in doc/validate.md */
} Base;

/* "spec" is the user's choice and "commit" the series'; either may be NULL. */
extern Base *base_choose(const char *spec, const char *commit,
						 const BuildOptions *options, GError **error);
extern void base_free(Base *base);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Base, base_free)

typedef struct BuildVariant
{
	bool assertions;
	bool counters;
	char **leave_out; /* with those: the hooks to go without */
} BuildVariant;

/* Builds the base outside the sandbox, or finds it in the cache. */
extern Build *base_build(const Base *base, BuildVariant variant,
						 GError **error);

/* The compiler and flags of that build */
extern BuildConfig *base_build_config(const Base *base, BuildVariant variant,
									  GError **error);

#endif /* VALIDATE_BASE_H */
