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

/* Raise this when compile.c comes to make something else of the same input. */
#define RECIPE_FORMAT 2

/* Frame pointers give profilers call graphs, and Debian builds with them. */
#define BASE_CFLAGS "-O2 -fno-omit-frame-pointer"

void
recipe_free(Recipe *recipe)
{
	g_clear_pointer(&recipe->tarball, tarball_free);
	g_clear_pointer(&recipe->our_patches, g_ptr_array_unref);
	g_clear_pointer(&recipe->user_patches, g_ptr_array_unref);
	g_clear_pointer(&recipe->configure_args, g_ptr_array_unref);
	json_decref(recipe->description);
	g_free(recipe->cc);
	g_free(recipe->key);
	g_free(recipe);
}

static GPtrArray *
configure_args(const BuildOptions *options)
{
	GPtrArray *args = args_new(ARGV("--enable-debug", "--without-icu"));
	g_autofree char *readline =
		command_ask(ARGV("pkg-config", "--modversion", "readline"));

	if (!readline)
		args_add(args, ARGV("--without-readline"));
	if (options->assertions)
		args_add(args, ARGV("--enable-cassert"));
	args_printf(args, "CFLAGS=" BASE_CFLAGS "%s%s", options->cflags ? " " : "",
				options->cflags ? options->cflags : "");
	args_add(args, (const char *const *) options->configure_args);
	return args;
}

/* The last CC= among configure's arguments wins, then the environment's. */
static void
choose_compiler(Recipe *recipe)
{
	const char *cc = g_getenv("CC");

	recipe->cc = g_strdup(cc && *cc ? cc : "cc");
	for (guint i = 0; i < recipe->configure_args->len;)
	{
		const char *arg = recipe->configure_args->pdata[i];

		if (g_str_has_prefix(arg, "CC="))
		{
			g_free(recipe->cc);
			recipe->cc = g_strdup(arg + strlen("CC="));
			g_ptr_array_remove_index(recipe->configure_args, i);
		}
		else
			i++;
	}
}

static bool
describe_compiler(Recipe *recipe, GError **error)
{
	g_auto(GStrv) words = NULL;
	g_autoptr(GPtrArray) args = NULL;
	g_autofree char *version = NULL;

	if (g_shell_parse_argv(recipe->cc, NULL, &words, NULL))
	{
		args = args_new((const char *const *) words);
		args_add(args, ARGV("--version"));
		version = command_ask(args_end(args));
	}
	if (!version)
		return interrupt_check(error) &&
			   fail(error,
					"the C compiler \"%s\" does not run" HINT
					"install gcc, or set CC",
					recipe->cc);
	version[strcspn(version, "\n")] = '\0';
	json_put_text(recipe->description, "cc", recipe->cc);
	json_put_text(recipe->description, "compiler", version);
	return true;
}

static bool
describe_patches(Recipe *recipe, const char *key, const GPtrArray *paths,
				 GError **error)
{
	json_t *checksums = json_array();

	json_object_set_new(recipe->description, key, checksums);
	for (guint i = 0; i < paths->len; i++)
	{
		g_autoptr(GBytes) bytes = NULL;
		g_autofree char *sha256 = NULL;

		/* It is read again for each build, which a pipe would not bear. */
		if (path_exists(paths->pdata[i]) &&
			!g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
			return refuse(error,
						  "the patch \"%s\" is not a plain file" HINT
						  "save it in one",
						  (char *) paths->pdata[i]);
		if (!(bytes = file_read(paths->pdata[i], TEXT_FILE_LIMIT_MB, error)))
			return false;
		sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
		json_array_append_new(checksums, json_string(sha256));
	}
	return true;
}

static bool
add_fork(Recipe *recipe, const char *major, GError **error)
{
	g_autoptr(GChecksum) modules = g_checksum_new(G_CHECKSUM_SHA256);

	if (!(recipe->our_patches = fork_patches(major, error)) ||
		!fork_checksum_modules(modules, error))
		return false;
	json_put_text(recipe->description, "modules",
				  g_checksum_get_string(modules));
	return describe_patches(recipe, "dyno_patches", recipe->our_patches, error);
}

static Recipe *
recipe_begin(const BuildOptions *options, GError **error)
{
	g_autoptr(Recipe) recipe = g_new0(Recipe, 1);

	recipe->description = json_pack("{s:i}", "format", RECIPE_FORMAT);
	recipe->user_patches = args_new((const char *const *) options->patches);
	recipe->configure_args = configure_args(options);
	choose_compiler(recipe);
	return describe_compiler(recipe, error) ? g_steal_pointer(&recipe) : NULL;
}

static void
make_key(Recipe *recipe)
{
	g_autofree char *text = NULL;

	json_object_set_new(recipe->description, "configure",
						json_from_strings(args_end(recipe->configure_args)));
	text = json_dumps(recipe->description, JSON_SORT_KEYS);
	recipe->key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

Recipe *
recipe_new(const char *major, bool patched, const BuildOptions *options,
		   GError **error)
{
	g_autoptr(Pin) pin = pin_load(major, error);
	g_autoptr(Recipe) recipe = pin ? recipe_begin(options, error) : NULL;

	if (!recipe ||
		!describe_patches(recipe, "patches", recipe->user_patches, error) ||
		(patched && !add_fork(recipe, pin->major, error)) ||
		!(recipe->tarball = tarball_get(pin, &options->fetch, error)))
		return NULL;
	json_put_text(recipe->description, "version", recipe->tarball->version);
	json_put_text(recipe->description, "source", recipe->tarball->sha256);
	make_key(recipe);
	return g_steal_pointer(&recipe);
}

Recipe *
recipe_for_tarball(const BuildOptions *options, GError **error)
{
	Recipe *recipe = recipe_begin(options, error);

	if (recipe)
		make_key(recipe);
	return recipe;
}

Recipe *
recipe_for_workshop(const BuildOptions *options, GError **error)
{
	g_autoptr(Recipe) recipe = recipe_begin(options, error);

	if (!recipe)
		return NULL;
	args_add(recipe->configure_args, ARGV("--enable-depend"));
	make_key(recipe);
	return describe_patches(recipe, "patches", recipe->user_patches, error)
			   ? g_steal_pointer(&recipe)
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
recipe_lay_out(const Recipe *recipe, const char *tree, GError **error)
{
	if (!tarball_unpack(recipe->tarball, tree, error))
		return false;
	if (recipe->our_patches && !(apply_all(recipe->our_patches, tree, error) &&
								 fork_copy_modules(tree, error)))
		return false;
	return apply_all(recipe->user_patches, tree, error);
}
