/*
 * spec.c
 *	  From a SPEC, such as "dyno:15" or "git:HEAD", to a build.
 */
#include "build/spec.h"

#include "build/cache.h"
#include "build/extension.h"
#include "build/release.h"
#include "build/revision.h"
#include "common/text.h"

static Build *
from_source(const char *spec, bool patched, const char *major,
			const BuildOptions *options, GError **error)
{
	g_autoptr(BuildConfig) config =
		build_config_new(major, patched, options, error);

	return config ? cache_get(config, spec, options, error) : NULL;
}

static Build *
from_release(const char *spec, const char *version, GError **error)
{
	g_autofree char *prefix = release_get(version, error);

	return prefix ? build_open(spec, prefix, error) : NULL;
}

/* A postgres that exists but does not run is not a usage error. */
static Build *
from_directory(const char *dir, GError **error)
{
	g_autofree char *postgres = path_join(dir, "bin", "postgres");
	Build *build = build_open(dir, dir, error);

	if (path_exists(postgres))
		error_recast(error, DYNO_ERROR_USAGE, DYNO_ERROR_UNBUILDABLE);
	return build;
}

bool
build_check_spec(const char *spec, GError **error)
{
	g_autofree char *kind = g_strndup(spec, strcspn(spec, ":"));

	return text_matches("^(dyno|stock|release)(:|$)|^git:", spec) ||
		   g_file_test(spec, G_FILE_TEST_IS_DIR) ||
		   refuse(error, "\"%s\" is not a build", spec) ||
		   text_suggest(error, kind, ARGV("dyno", "stock", "release"), NULL) ||
		   error_hint(error,
					  "give dyno, stock, dyno:MAJOR, stock:MAJOR, git:REV, "
					  "release:X.Y, or a directory that holds bin/postgres");
}

static Build *
get_server(const char *spec, const BuildOptions *options, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(spec, ":", 2);

	if (!build_check_spec(spec, error))
		return NULL;

	if (streq(parts[0], "git") && parts[1])
		return revision_build(spec, parts[1], options, error);
	if (streq(parts[0], "dyno") || streq(parts[0], "stock"))
		return from_source(spec, streq(parts[0], "dyno"), parts[1], options,
						   error);

	if (options->assertions || options->configure_args || options->cflags ||
		options->patches || options->instrument || options->leave_out ||
		options->build_system)
	{
		refuse(error,
			   "\"%s\" is already built, so --assert, --cflags, "
			   "--configure-arg, --build-system, --instrument, --leave-out and "
			   "--patch "
			   "cannot apply to it",
			   spec);
		error_hint(error, "leave them out, or use dyno or stock");
	}
	else if (streq(parts[0], "release"))
		return from_release(spec, parts[1], error);
	else
		return from_directory(spec, error);
	return NULL;
}

Build *
build_get(const char *spec, const BuildOptions *options, GError **error)
{
	g_autoptr(Build) server = get_server(spec, options, error);

	return server ? extensions_install(server, options->extensions, error)
				  : NULL;
}
