/*
 * build.c
 *	  An installed PostgreSQL, and the facts that a result records about it.
 */
#include "build/build.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/command.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/sandbox.h"

Build *
build_ref(Build *build)
{
	return g_rc_box_acquire(build);
}

static void
build_clear(void *arg)
{
	Build *build = arg;

	if (build->hold >= 0)
		close(build->hold);
	g_free(build->spec);
	g_free(build->prefix);
	json_decref(build->facts);
	g_clear_pointer(&build->git_tree, git_tree_unref);
	g_free(build->tree);
	g_clear_pointer(&build->trusted, build_unref);
	g_clear_pointer(&build->original, build_unref);
	g_clear_pointer(&build->scratch, scratch_free);
	g_free(build->listing);
	g_free(build->settings);
}

void
build_unref(Build *build)
{
	g_rc_box_release_full(build, build_clear);
}

void
build_set_source(Build *build, GitTree *git_tree)
{
	build->git_tree = git_tree_ref(git_tree);
	build->tree = g_strdup(git_tree->tree);
}

char *
build_program(const Build *build, const char *name)
{
	return path_join(build->prefix, "bin", name);
}

char *
build_client(const Build *build, const char *name)
{
	return build_program(build->trusted ? build->trusted : build, name);
}

char **
build_put_first_in_path(const Build *build, char **env)
{
	const char *others = g_environ_getenv(env, "PATH");
	g_autofree char *path = g_strconcat(
		build->prefix, "/bin:", others ? others : "/usr/bin:/bin", NULL);

	return g_environ_setenv(env, "PATH", path, TRUE);
}

char *
build_ask(const Build *build, const char *name, const char *const *options)
{
	g_autofree char *program = build_program(build, name);
	g_autoptr(GPtrArray) args = strlist_new(ARGV(program));
	g_autoptr(Account) account = NULL;

	if (build->confined &&
		!(account = sandbox_account(ARGV(build->prefix), NULL, NULL)))
		return NULL;
	strlist_add(args, options);
	return command_ask_as(account, strlist_vector(args));
}

const char *
build_listing(Build *build)
{
	if (!build->listing)
		build->listing = tree_listing(build->prefix);
	return build->listing;
}

const char *
build_settings(Build *build)
{
	if (!build->settings)
		build->settings =
			build_ask(build, "postgres", ARGV("--describe-config"));
	return build->settings;
}

char *
build_data_format(const Build *build)
{
	g_autoptr(GString) format = g_string_new(NULL);
	g_autoptr(GRegex) version = g_regex_new(
		"^#define "
		"(CATALOG_VERSION_NO|PG_CONTROL_VERSION|XLOG_PAGE_MAGIC)\\s+\\K\\w+",
		G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);

	g_string_printf(format, "%d", build->major);
	for (const char *const *header =
			 ARGV("catalog/catversion.h", "catalog/pg_control.h",
				  "access/xlog_internal.h");
		 *header; header++)
	{
		g_autofree char *path =
			path_join(build->prefix, "include/server", *header);
		g_autofree char *text = file_peek(path);
		g_autoptr(GMatchInfo) match = NULL;
		g_autofree char *number = NULL;

		if (!text || !g_regex_match(version, text, 0, &match))
			return NULL;
		number = g_match_info_fetch(match, 0);
		g_string_append_printf(format, " %s", number);
	}
	return g_strdup(format->str);
}

static bool
read_version(Build *build, GError **error)
{
	g_autofree char *postgres = build_program(build, "postgres");
	g_autofree char *output = build_ask(build, "postgres", ARGV("--version"));
	g_auto(GStrv) words = g_strsplit(output ? output : "", " ", -1);
	struct stat status;

	if (!interrupt_check(error))
		return false;
	if (g_strv_length(words) < 3 || !streq(words[1], "(PostgreSQL)"))
		return refuse(error, "\"%s\" is missing or does not run", postgres) ||
			   error_hint(
				   error,
				   "a build is the directory that \"make install\" filled");
	build->major = (int) g_ascii_strtoll(words[2], NULL, 10);
	json_put_text(build->facts, "version", words[2]);

	/* A directory may be installed into again. */
	if (stat(postgres, &status) == 0)
		json_put_number(build->facts, "modified", (double) status.st_mtime);
	return build->major >= OLDEST_MAJOR ||
		   refuse(error, "\"%s\" is PostgreSQL %s; pgdyno needs %d or later",
				  build->prefix, words[2], OLDEST_MAJOR);
}

/* Some packages lack pg_config.  These facts are then left out. */
static void
read_configuration(Build *build)
{
	g_autofree char *output =
		build_ask(build, "pg_config",
				  ARGV("--sharedir", "--configure", "--cflags", "--cc"));
	g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", -1);
	g_autofree char *control = NULL;

	if (g_strv_length(lines) != 4)
		return;
	control = path_join(lines[0], "extension", "pg_dyno.control");
	build->has_dyno = path_exists(control);
	json_put_text(build->facts, "configure", lines[1]);
	json_put_text(build->facts, "cflags", lines[2]);
	json_put_text(build->facts, "cc", lines[3]);
}

Build *
build_open(const char *spec, const char *prefix, GError **error)
{
	return build_open_confined(spec, prefix, NULL, error);
}

Build *
build_open_confined(const char *spec, const char *prefix, Build *trusted,
					GError **error)
{
	g_autoptr(Build) build = g_rc_box_new0(Build);
	g_autofree char *link_file = path_join(prefix, RELINK_DIR, RELINK_FILE);

	build->confined = trusted != NULL;
	build->trusted = trusted ? build_ref(trusted) : NULL;
	build->hold = -1;
	build->spec = g_strdup(spec);
	build->facts = json_object();
	if (!(build->prefix = realpath(prefix, NULL)))
	{
		fail_errno(error, "find the build", prefix);
		return NULL;
	}
	if (!g_utf8_validate(build->prefix, -1, NULL) ||
		!g_utf8_validate(spec, -1, NULL))
	{
		refuse(error, "the name \"%s\" is not UTF-8", build->prefix);
		error_hint(error, "rename it");
		return NULL;
	}
	build->hold = lock_share(build->prefix, NULL);
	json_put_text(build->facts, "spec", spec);
	json_put_text(build->facts, "prefix", build->prefix);
	if (!read_version(build, error))
		return NULL;
	read_configuration(build);
	json_object_set_new(build->facts, "pg_dyno", json_boolean(build->has_dyno));
	build->can_relink = path_exists(link_file);
	return interrupt_check(error) ? g_steal_pointer(&build) : NULL;
}
