/*
 * autoconf.h
 *	  The commands that build PostgreSQL with configure and make.
 */
#ifndef BUILD_AUTOCONF_H
#define BUILD_AUTOCONF_H

#include "build/build_dirs.h"

/* These return argument vectors, to be run at the top of the tree. */
extern GPtrArray *autoconf_configure(const char *cc, const char *const *args);
extern GPtrArray *autoconf_make(const char *const *args);
extern GPtrArray *autoconf_compile(const BuildDirs *build_dirs);
extern GPtrArray *autoconf_install(const BuildDirs *build_dirs);

/* Runs make in the tree.  "command" has its arguments, and may watch it. */
extern bool autoconf_run_make(const BuildDirs *build_dirs, Command command,
							  GError **error);

/* The links that make ran, as link_inputs_keep() takes them */
extern json_t *autoconf_links(const char *output);

#endif /* BUILD_AUTOCONF_H */
