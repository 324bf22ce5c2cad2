/*
 * builds.h
 *	  The state of a validation, and the builds that it makes.
 */
#ifndef VALIDATE_BUILDS_H
#define VALIDATE_BUILDS_H

#include "build/sandboxed.h"
#include "validate/coverage.h"
#include "validate/validation.h"

typedef struct ValidateState
{
	const Validation *validation;
	json_t *findings;
	char *tree; /* with the whole series */
	GPtrArray *changes;
	Coverage *coverage;
	json_t *features; /* owned by "findings" */
	Scratch *scratch;
	char *logs;
	int build_count;
	json_t *warnings; /* all that the series' builds have printed so far */

	/* Otherwise the build for measuring also shows what is compiled. */
	bool has_test_build;
} ValidateState;

static inline bool
is_unbuildable(const GError *error)
{
	return error_is(error, DYNO_ERROR_UNBUILDABLE);
}

/* Makes the base's git tree "tree", with our patches if the variant has them.
 */
extern bool builds_set_tree(const ValidateState *state, const char *tree,
							BuildVariant variant, GError **error);

/* The base, from the cache or built outside the sandbox */
extern Build *builds_get_base(const ValidateState *state, BuildVariant variant,
							  GError **error);

/* Builds "tree" in the sandbox.  If "prefix" is not NULL, also installs it. */
extern BuildDirs *builds_compile(ValidateState *state, const char *what,
								 const char *tree, BuildVariant variant,
								 char **prefix, GError **error);

/* The same for the base, in order to compare "purpose" */
extern BuildDirs *builds_compile_base(ValidateState *state, const char *purpose,
									  BuildVariant variant, GError **error);

/* If the series is to blame for the error, moves it into the findings. */
extern bool builds_record_failure(ValidateState *state, BuildVariant variant,
								  GError **error);

/* Sets *base_dirs if the base had to be built to compare the warnings. */
extern bool builds_record_warnings(ValidateState *state,
								   const BuildDirs *build_dirs,
								   BuildVariant variant, BuildDirs **base_dirs,
								   GError **error);

/* Records what the compiler did not see.  The build is useless afterwards. */
extern bool builds_record_compiled(const ValidateState *state,
								   const BuildDirs *build_dirs, GError **error);

#endif /* VALIDATE_BUILDS_H */
