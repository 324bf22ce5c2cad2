/*
 * config.c
 *	  Everything that decides what a source build comes out as.
 */
#include "build/config.h"

#include "common/command.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "source/patch_queue.h"

/* Increase this when compile.c builds something different from equal input. */
#define BUILD_CONFIG_FORMAT 2

/*
 * Frame pointers give profilers call graphs, and Debian builds with them.  Of
 * the debug information we read only lines and functions; the rest would slow
 * every compile and link, and make the programs several times as large.
 */
#define DEBUG_LEVEL " -g1"
#define BASE_CFLAGS "-O2" DEBUG_LEVEL " -fno-omit-frame-pointer"

#define C17_STDC_VERSION 201710

void
build_config_free(BuildConfig *config)
{
	g_clear_pointer(&config->tarball, tarball_free);
	g_clear_pointer(&config->configure_args, g_ptr_array_unref);
	json_decref(config->description);
	g_free(config->cc);
	g_free(config->flags_key);
	g_free(config->key);
	g_free(config);
}

static GPtrArray *
configure_args(const BuildOptions *options)
{
	GPtrArray *args = strlist_new(ARGV("--enable-debug", "--without-icu"));
	g_autofree char *readline =
		command_ask(ARGV("pkg-config", "--modversion", "readline"));

	if (!readline)
		strlist_add(args, ARGV("--without-readline"));
	if (options->assertions)
		strlist_add(args, ARGV("--enable-cassert"));
	strlist_printf(args, "CFLAGS=" BASE_CFLAGS "%s%s",
				   options->cflags ? " " : "",
				   options->cflags ? options->cflags : "");
	strlist_add(args, (const char *const *) options->configure_args);
	return args;
}

/* The last CC= among configure's arguments wins, then the environment's. */
static void
choose_compiler(BuildConfig *config)
{
	const char *cc = g_getenv("CC");

	config->cc = g_strdup(cc && *cc ? cc : "cc");
	for (guint i = 0; i < config->configure_args->len;)
	{
		const char *arg = config->configure_args->pdata[i];

		if (g_str_has_prefix(arg, "CC="))
		{
			g_free(config->cc);
			config->cc = g_strdup(arg + strlen("CC="));
			g_ptr_array_remove_index(config->configure_args, i);
		}
		else
			i++;
	}
}

/* NULL if it does not run */
static char *
ask_compiler(const char *cc, const char *const *more)
{
	g_auto(GStrv) words = NULL;
	g_autoptr(GPtrArray) args = NULL;

	if (!g_shell_parse_argv(cc, NULL, &words, NULL))
		return NULL;
	args = strlist_new((const char *const *) words);
	strlist_add(args, more);
	return command_ask(strlist_vector(args));
}

/*
 * Commits before November 2024 do not compile as C23, which is GCC 15's
 * default.  Later ones get C17 too, so that two sides never differ in it.  As a
 * part of CC, the flag comes before any that the user gives.
 */
static void
choose_standard(BuildConfig *config)
{
	g_autofree char *macros =
		ask_compiler(config->cc, ARGV("-dM", "-E", "-xc", "/dev/null"));
	char *cc = config->cc;

	if (strstr(cc, "-std=") ||
		text_capture_number("__STDC_VERSION__ (\\d+)", macros, 0) <=
			C17_STDC_VERSION)
		return;
	config->cc = g_strconcat(cc, " -std=gnu17", NULL);
	g_free(cc);
}

static bool
describe_compiler(BuildConfig *config, GError **error)
{
	g_autofree char *version = ask_compiler(config->cc, ARGV("--version"));

	if (!version)
		return interrupt_check(error) &&
			   (fail(error, "the C compiler \"%s\" does not run", config->cc) ||
				error_hint(error, "install gcc, or set CC"));
	version[strcspn(version, "\n")] = '\0';
	json_put_text(config->description, "cc", config->cc);
	json_put_text(config->description, "compiler", version);
	return true;
}

/* A patch is read again for each build, so it cannot be a pipe. */
bool
build_config_check_patches(const BuildOptions *options, GError **error)
{
	for (char **path = options->patches; path && *path; path++)
		if (path_exists(*path) && !g_file_test(*path, G_FILE_TEST_IS_REGULAR))
			return refuse(error, "the patch \"%s\" is not a plain file",
						  *path) ||
				   error_hint(error, "save the patch in a file");
	return true;
}

static bool
describe_patches(BuildConfig *config, const char *key, const char *const *paths,
				 GError **error)
{
	json_t *checksums = json_array();

	json_object_set_new(config->description, key, checksums);
	for (; paths && *paths; paths++)
	{
		g_autoptr(GBytes) bytes = NULL;
		g_autofree char *sha256 = NULL;

		if (!(bytes = file_read(*paths, TEXT_FILE_LIMIT_MB, error)))
			return false;
		sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
		json_array_append_new(checksums, json_string(sha256));
	}
	return true;
}

static bool
add_patch_queue(BuildConfig *config, const char *major, char **leave_out,
				GError **error)
{
	g_autoptr(GChecksum) modules = g_checksum_new(G_CHECKSUM_SHA256);
	g_autoptr(GPtrArray) patches = patch_queue_patches(major, error);

	if (!patches || !patch_queue_checksum_modules(modules, error))
		return false;
	if (leave_out)
		json_object_set_new(config->description, "left_out",
							json_from_strings((const char *const *) leave_out));
	json_put_text(config->description, "modules",
				  g_checksum_get_string(modules));
	return describe_patches(config, "dyno_patches", strlist_vector(patches),
							error);
}

static char *
checksum_of(const json_t *description)
{
	return json_sha256(description, JSON_SORT_KEYS);
}

/* configure would reject it, and every commit would seem not to build. */
static bool
check_arguments(const BuildConfig *config, GError **error)
{
	for (guint i = 0; i < config->configure_args->len; i++)
		if (config->system != BUILD_MESON &&
			g_str_has_prefix(config->configure_args->pdata[i], "-D"))
			return refuse(error,
						  "\"%s\" is an option of meson, and this build uses "
						  "configure",
						  (char *) config->configure_args->pdata[i]) ||
				   error_hint(error,
							  "use configure's spelling, such as --with-lz4, "
							  "which works with both build systems");
	return true;
}

BuildConfig *
build_config_for_tree(BuildSystem system, const BuildOptions *options,
					  GError **error)
{
	g_autoptr(BuildConfig) config = g_new0(BuildConfig, 1);

	config->system = system;
	config->description = json_pack("{s:i}", "format", BUILD_CONFIG_FORMAT);
	if (system != BUILD_AUTOCONF)
		json_put_text(config->description, "build_system",
					  build_system_names[system]);
	config->configure_args = configure_args(options);
	choose_compiler(config);
	choose_standard(config);
	strlist_add(config->configure_args, ARGV("--enable-depend"));
	if (!check_arguments(config, error) || !describe_compiler(config, error))
		return NULL;
	json_object_set_new(
		config->description, "configure",
		json_from_strings(strlist_vector(config->configure_args)));
	config->flags_key = checksum_of(config->description);
	return build_config_check_patches(options, error) &&
				   describe_patches(config, "patches",
									(const char *const *) options->patches,
									error)
			   ? g_steal_pointer(&config)
			   : NULL;
}

/* Stored bisects hold this, from before the level was set; the code is equal.
 */
char *
build_config_fingerprint(const BuildConfig *config)
{
	g_autoptr(json_t) flags = json_copy(config->description);
	g_autofree char *dumped = NULL;
	g_autoptr(GString) text = NULL;

	json_object_del(flags, "patches");
	text = g_string_new(dumped = json_dumps(flags, JSON_SORT_KEYS));
	g_string_replace(text, "CFLAGS=-O2" DEBUG_LEVEL, "CFLAGS=-O2", 1);
	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

BuildConfig *
build_config_new(const char *major, bool patched, const BuildOptions *options,
				 GError **error)
{
	g_autoptr(Pin) pin = pin_load(major, error);
	BuildSystem system = BUILD_AUTOCONF;
	g_autoptr(BuildConfig) config =
		pin && build_system_parse(options->build_system, &system, error)
			? build_config_for_tree(system, options, error)
			: NULL;

	if (!config ||
		(patched &&
		 !add_patch_queue(config, pin->major, options->leave_out, error)) ||
		!(config->tarball = tarball_get(pin, &options->fetch, error)))
		return NULL;
	config->is_patched = patched;
	json_put_text(config->description, "version", config->tarball->version);
	json_put_text(config->description, "source", config->tarball->sha256);
	config->key = checksum_of(config->description);
	return g_steal_pointer(&config);
}
