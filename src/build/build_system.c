/*
 * build_system.c
 *	  PostgreSQL's two build systems, and choosing one for a tree.
 *
 * meson came during the development of 16, so a range of commits may well start
 * before it.  Building those with configure is better than skipping them.
 */
#include "build/build_system.h"

#include "common/console.h"
#include "common/text.h"

const char *const build_system_names[] = {
	[BUILD_AUTOCONF] = "autoconf", [BUILD_MESON] = "meson", NULL};

bool
build_system_parse(const char *name, BuildSystem *system, GError **error)
{
	int found =
		name ? text_choose(name, build_system_names, "build system", error)
			 : BUILD_AUTOCONF;

	*system = found == BUILD_MESON ? BUILD_MESON : BUILD_AUTOCONF;
	return found >= 0;
}

const char *
build_system_top_file(BuildSystem system)
{
	return system == BUILD_MESON ? "meson.build" : "configure";
}

bool
build_system_owns(BuildSystem system, const char *path)
{
	return text_matches(
		system == BUILD_MESON
			? "(^|/)meson(\\.build|_options\\.txt|\\.options)$"
			: "(^|/)((GNU)?[Mm]akefile[^/]*|[^/]*\\.(mk|m4))$|^configure",
		path);
}

bool
build_system_choose(const GitTree *git_tree, const char *wanted,
					BuildSystem *system, GError **error)
{
	BuildSystem first;
	BuildSystem other;

	if (!build_system_parse(wanted, &first, error))
		return false;
	other = build_system_other(first);
	*system = !git_tree_has(git_tree, build_system_top_file(first)) &&
					  git_tree_has(git_tree, build_system_top_file(other))
				  ? other
				  : first;
	if (wanted && *system != first)
		console_note("%s has no %s, so it is built with %s", git_tree->name,
					 build_system_top_file(first), build_system_names[other]);
	return true;
}
