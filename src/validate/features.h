/*
 * features.h
 *	  The optional features of PostgreSQL that a validation builds with.
 */
#ifndef VALIDATE_FEATURES_H
#define VALIDATE_FEATURES_H

#include "build/build_system.h"
#include "validate/changes.h"

/*
 * Decides whether to enable each feature that is offered by "options", which is
 * the text of configure or of meson_options.txt, unless the user's own
 * arguments decide it.  Returns "build.features" as described in
 * doc/validate.md.  "with_common" also enables the common
 * libraries where the series does not need them.
 */
extern json_t *features_choose(BuildSystem system, const char *options,
							   char **users_args, const GPtrArray *changes,
							   bool with_common);

/* Adds configure's arguments for those that are on, or on and needed. */
extern void features_add_args(const json_t *features, bool only_needed,
							  GPtrArray *args);

/*
 * After a failed build, turns off the features that "cause" mentions, or all of
 * them if it mentions none.  Returns false if none was on.
 */
extern bool features_turn_off(json_t *features, const char *cause);

/* A feature that is not on and that a path or #if mentions, or NULL */
extern const json_t *features_lacking(const json_t *features,
									  const char *words);

/* Adds the test directories of the features that the series needs. */
extern void features_add_suites(const json_t *features, GPtrArray *dirs);

#endif /* VALIDATE_FEATURES_H */
