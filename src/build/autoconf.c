/*
 * autoconf.c
 *	  The commands that build PostgreSQL with configure and make.
 *
 * A tree is compiled inside itself, so that no compiler command line holds a
 * path of its own.  ccache then serves one build from another's objects, and
 * two builds differ only where their sources do.
 */
#include "build/autoconf.h"

#include "build/make_scope.h"
#include "common/files.h"
#include "common/text.h"

/* make turns $$ into $, and the loader takes $ORIGIN for the file's place. */
#define RELATIVE_RPATH "rpathdir=$$ORIGIN/../lib"

GPtrArray *
autoconf_configure(const char *cc, const char *const *args)
{
	GPtrArray *argv = strlist_new(ARGV("./configure"));

	strlist_printf(argv, "CC=%s", cc);
	strlist_add(argv, args);
	strlist_add(argv, ARGV("--prefix=" NOMINAL_PREFIX));
	return argv;
}

GPtrArray *
autoconf_make(const char *const *args)
{
	GPtrArray *argv = strlist_new(ARGV("make", RELATIVE_RPATH));

	strlist_printf(argv, "-j%d", cpu_count());
	strlist_add(argv, args);
	return argv;
}

bool
autoconf_run_make(const BuildDirs *build_dirs, Command command, GError **error)
{
	g_autoptr(GPtrArray) argv = autoconf_make(command.argv);

	command.argv = strlist_vector(argv);
	return build_dirs_run(build_dirs, command, error);
}

/*
 * Makes the target "world" or "install-world", without the documentation.
 * Commits before July 2021 have no target for that.
 */
static GPtrArray *
without_docs(const BuildDirs *build_dirs, const char *target)
{
	g_autofree char *path = path_join(build_dirs->tree, "GNUmakefile.in");
	g_autofree char *makefile = file_peek(path);
	GPtrArray *argv = autoconf_make(NULL);

	if (!makefile || strstr(makefile, "world-bin"))
		strlist_printf(argv, "%s-bin", target);
	else
	{
		strlist_printf(argv, "--assume-old=%s-doc-recurse", target);
		strlist_add(argv, ARGV(target));
	}
	return argv;
}

GPtrArray *
autoconf_compile(const BuildDirs *build_dirs)
{
	g_autofree char *scope =
		build_dirs->edited ? make_scope(build_dirs->tree, build_dirs->edited)
						   : NULL;

	return scope ? autoconf_make(ARGV("-C", scope, "all"))
				 : without_docs(build_dirs, "world");
}

GPtrArray *
autoconf_install(const BuildDirs *build_dirs)
{
	GPtrArray *argv = without_docs(build_dirs, "install-world");

	strlist_printf(argv, "DESTDIR=%s", build_dirs->staging);
	return argv;
}

/*
 * The output of parallel makes is mixed, so a command's directory is the one
 * that holds its product, among all those that were entered.
 */
json_t *
autoconf_links(const char *output)
{
	g_auto(GStrv) dirs =
		text_capture_all("(?m)^make\\S*: Entering directory '(.*)'$", output);
	g_auto(GStrv) commands = text_capture_all(
		"(?m)^(.* -o (?:postgres|[\\w-]+\\.so)(?: .*)?)$", output);
	json_t *links = json_array();

	for (char **command = commands; *command; command++)
	{
		g_autofree char *name = text_capture(".* -o (\\S+)", *command);

		for (char **dir = dirs; *dir; dir++)
		{
			g_autofree char *product = path_join(*dir, name);

			if (!g_file_test(product, G_FILE_TEST_IS_REGULAR))
				continue;
			json_array_append_new(links, json_pack("{s:s, s:s, s:s}",
												   "directory", *dir, "command",
												   *command, "output", name));
			break;
		}
	}
	return links;
}
