/*
 * features.h
 *	  The optional features of PostgreSQL that a validation builds with.
 */
#ifndef VALIDATE_FEATURES_H
#define VALIDATE_FEATURES_H

#include "validate/changes.h"

/*
 * Decides on each feature that the script "configure" offers, unless the user's
 * arguments do.  Returns "build.features" as doc/validate.md has it.
 */
extern json_t *features_choose(const char *configure, char **users_args,
							   const GPtrArray *changes);

/* Adds configure's arguments for those that are on, or on and needed. */
extern void features_add_args(const json_t *features, bool only_needed,
							  GPtrArray *args);

/*
 * After a build failed with "message", turns off those that it speaks of, or
 * else all.  False if none was on.
 */
extern bool features_turn_off(json_t *features, const char *cause);

/* One that is not on, and that a path or a condition speaks of; or NULL */
extern const json_t *features_lacking(const json_t *features,
									  const char *words);

/* Adds the directories of the tests of those that are needed. */
extern void features_add_suites(const json_t *features, GPtrArray *dirs);

#endif /* VALIDATE_FEATURES_H */
