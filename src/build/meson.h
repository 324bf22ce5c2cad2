/*
 * meson.h
 *	  The commands that build PostgreSQL with meson and ninja.
 */
#ifndef BUILD_MESON_H
#define BUILD_MESON_H

#include "build/build_dirs.h"

/* The build directory, at the top of the tree */
#define MESON_DIR "pgdyno-build"

/*
 * These return argument vectors, to be run at the top of the tree.  "args" of
 * the first may be meson's, or configure's.
 */
extern GPtrArray *meson_configure(const char *cc, const char *const *args);
extern GPtrArray *meson_ninja(const char *const *args);
extern GPtrArray *meson_compile(const BuildDirs *build_dirs);
extern GPtrArray *meson_install(const BuildDirs *build_dirs);

/* All the links of a configured tree, as link_inputs_keep() takes them */
extern json_t *meson_links(const BuildDirs *build_dirs, GError **error);

/* The option that an argument of meson or of configure sets, or NULL */
extern char *meson_option_name(const char *arg);

#endif /* BUILD_MESON_H */
