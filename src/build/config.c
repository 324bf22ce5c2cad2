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

/* Frame pointers give profilers call graphs, and Debian builds with them. */
#define BASE_CFLAGS "-O2 -fno-omit-frame-pointer"

#define C17_STDC_VERSION 201710

void
build_config_free(BuildConfig *config)
{
	g_clear_pointer(&config->tarball, tarball_free);
	g_clear_pointer(&config->our_patches, g_ptr_array_unref);
	g_clear_pointer(&config->user_patches, g_ptr_array_unref);
	g_clear_pointer(&config->configure_args, g_ptr_array_unref);
	json_decref(config->description);
	g_free(config->cc);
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

static bool
describe_patches(BuildConfig *config, const char *key, const GPtrArray *paths,
				 GError **error)
{
	json_t *checksums = json_array();

	json_object_set_new(config->description, key, checksums);
	for (guint i = 0; i < paths->len; i++)
	{
		g_autoptr(GBytes) bytes = NULL;
		g_autofree char *sha256 = NULL;

		/* It is read again for each build, so it cannot be a pipe. */
		if (path_exists(paths->pdata[i]) &&
			!g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
			return refuse(error, "the patch \"%s\" is not a plain file",
						  (char *) paths->pdata[i]) ||
				   error_hint(error, "save the patch in a file");
		if (!(bytes = file_read(paths->pdata[i], TEXT_FILE_LIMIT_MB, error)))
			return false;
		sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
		json_array_append_new(checksums, json_string(sha256));
	}
	return true;
}

static bool
add_patch_queue(BuildConfig *config, const char *major, GError **error)
{
	g_autoptr(GChecksum) modules = g_checksum_new(G_CHECKSUM_SHA256);

	if (!(config->our_patches = patch_queue_patches(major, error)) ||
		!patch_queue_checksum_modules(modules, error))
		return false;
	json_put_text(config->description, "modules",
				  g_checksum_get_string(modules));
	return describe_patches(config, "dyno_patches", config->our_patches, error);
}

static BuildConfig *
build_config_begin(const BuildOptions *options, GError **error)
{
	g_autoptr(BuildConfig) config = g_new0(BuildConfig, 1);

	config->description = json_pack("{s:i}", "format", BUILD_CONFIG_FORMAT);
	config->user_patches = strlist_new((const char *const *) options->patches);
	config->configure_args = configure_args(options);
	choose_compiler(config);
	choose_standard(config);

	/* Only some builds need it, but ccache shares no objects across it. */
	strlist_add(config->configure_args, ARGV("--enable-depend"));
	return describe_compiler(config, error) ? g_steal_pointer(&config) : NULL;
}

static void
make_key(BuildConfig *config)
{
	g_autofree char *text = NULL;

	json_object_set_new(
		config->description, "configure",
		json_from_strings(strlist_vector(config->configure_args)));
	text = json_dumps(config->description, JSON_SORT_KEYS);
	config->key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

BuildConfig *
build_config_new(const char *major, bool patched, const BuildOptions *options,
				 GError **error)
{
	g_autoptr(Pin) pin = pin_load(major, error);
	g_autoptr(BuildConfig) config =
		pin ? build_config_begin(options, error) : NULL;

	if (!config ||
		!describe_patches(config, "patches", config->user_patches, error) ||
		(patched && !add_patch_queue(config, pin->major, error)) ||
		!(config->tarball = tarball_get(pin, &options->fetch, error)))
		return NULL;
	json_put_text(config->description, "version", config->tarball->version);
	json_put_text(config->description, "source", config->tarball->sha256);
	make_key(config);
	return g_steal_pointer(&config);
}

BuildConfig *
build_config_for_tarball(const BuildOptions *options, GError **error)
{
	BuildConfig *config = build_config_begin(options, error);

	if (config)
		make_key(config);
	return config;
}

BuildConfig *
build_config_for_work_tree(const BuildOptions *options, GError **error)
{
	g_autoptr(BuildConfig) config = build_config_begin(options, error);

	if (!config)
		return NULL;
	make_key(config);
	return describe_patches(config, "patches", config->user_patches, error)
			   ? g_steal_pointer(&config)
			   : NULL;
}

static bool
apply_all(const GPtrArray *patches, const char *tree, GError **error)
{
	for (guint i = 0; i < patches->len; i++)
		if (!patch_apply(patches->pdata[i], tree, error))
			return error_recast(error, DYNO_ERROR_FAILED,
								DYNO_ERROR_UNBUILDABLE);
	return true;
}

bool
build_config_lay_out(const BuildConfig *config, const char *tree,
					 GError **error)
{
	if (!tarball_unpack(config->tarball, tree, error))
		return false;
	if (config->our_patches && !(apply_all(config->our_patches, tree, error) &&
								 patch_queue_copy_modules(tree, error)))
		return false;
	return apply_all(config->user_patches, tree, error);
}
