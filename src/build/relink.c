/*
 * relink.c
 *	  Relinking postgres and its modules, with the object files in random order.
 *
 * The addresses of functions change a program's speed by about as much as the
 * effects that people want to measure, and any edit moves them.  More rounds on
 * the same two binaries would only confirm that bias.  With a new link order in
 * every round it becomes noise, and the confidence interval accounts for it.
 */
#include "build/relink.h"

#include "common/command.h"
#include "common/files.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "common/text.h"

/* Linking every module would take seconds in each round. */
#define FEW_MODULES 6

/* A module has few objects, or just one, so its code is also moved this far. */
#define MOST_PADDING 4096

static bool
is_object(const char *word)
{
	return g_str_has_suffix(word, ".o");
}

static json_t *
read_links(const Build *build, GError **error)
{
	g_autofree char *path = path_join(build->prefix, RELINK_DIR, RELINK_FILE);

	return json_read_versioned(path, RELINK_FORMAT, error);
}

char *
relink_obstacle(const Build *build)
{
	g_autofree char *path =
		path_join(build->prefix, RELINK_DIR, RELINK_REASON_FILE);
	g_autofree char *reason = file_head(path);
	g_autofree char *first_line = text_capture("^(.{1,200})", reason);

	return first_line ? text_printable(first_line)
					  : g_strdup("pgdyno did not compile it");
}

GPtrArray *
relink_choose_modules(const Build *a, const Build *b, const char *work)
{
	g_autoptr(json_t) links_a = read_links(a, NULL);
	g_autoptr(json_t) links_b = read_links(b, NULL);
	g_autoptr(GPtrArray) differing = strlist_new(NULL);
	g_autoptr(GPtrArray) named = strlist_new(NULL);
	const char *name;
	json_t *module;

	json_object_foreach(json_object_get(links_a, "modules"), name, module)
	{
		const json_t *other =
			json_object_get(json_object_get(links_b, "modules"), name);

		if (!other || !text_matches("^[\\w-]+\\z", name) ||
			streq(json_text_at(module, "digest"),
				  json_text_at(other, "digest")))
			continue;
		strlist_add(differing, ARGV(name));
		if (streq(name, "plpgsql") || strstr(work, name))
			strlist_add(named, ARGV(name));
	}
	return g_ptr_array_ref(differing->len <= FEW_MODULES ? differing : named);
}

static guint32
rank_of(const char *name, guint32 seed)
{
	g_autoptr(GRand) mixer =
		g_rand_new_with_seed_array((guint32[]){seed, g_str_hash(name)}, 2);

	return g_rand_int(mixer);
}

/* By name, so that builds with almost the same files get the same order. */
static json_t *
shuffled_objects(const json_t *argv, guint32 seed)
{
	g_autoptr(json_t) objects = json_array();
	json_t *word;
	size_t i;

	json_array_foreach(argv, i, word)
	{
		if (is_object(json_string_value(word)))
			json_array_append_new(
				objects,
				json_pack("{s:O, s:I}", "name", word, "rank",
						  (json_int_t) rank_of(json_string_value(word), seed)));
	}
	return json_largest(objects, "rank", json_array_size(objects));
}

bool
relink_run(const json_t *argv, guint32 seed, const char *dir,
		   const char *output, const Account *account, GError **error)
{
	g_autoptr(json_t) shuffled = shuffled_objects(argv, seed);
	g_autoptr(GPtrArray) args = strlist_new(NULL);
	g_auto(GStrv) env = command_plain_env();
	g_autofree char *padding =
		g_str_has_suffix(output, ".so")
			? g_strdup_printf(".text\n.skip %u\n",
							  1 + rank_of("", seed) % MOST_PADDING)
			: NULL;
	size_t placed = 0;
	json_t *word;
	size_t i;

	json_array_foreach(argv, i, word)
	{
		const char *text = json_string_value(word);

		if (is_object(text) && placed == 0 && padding)
			strlist_add(args, ARGV("-Wa,--noexecstack", "-x", "assembler", "-",
								   "-x", "none"));
		if (is_object(text))
			text = json_text_at(json_array_get(shuffled, placed++), "name");
		strlist_add(args, ARGV(text));
	}
	strlist_add(args, ARGV("-o", output));
	return command_run(&(Command){.argv = strlist_vector(args),
								  .dir = dir,
								  .env = env,
								  .input = padding,
								  .account = account},
					   NULL, error);
}

/* Gives "to" a symbolic link to each entry of "from" that it lacks. */
static bool
link_others(const char *from, const char *to, const GPtrArray *modules,
			GError **error)
{
	g_autoptr(GPtrArray) names = dir_list(from);

	for (guint i = 0; i < names->len; i++)
	{
		const char *name = names->pdata[i];
		g_autofree char *module = g_strndup(name, strcspn(name, "."));
		g_autofree char *target = path_join(from, name);
		g_autofree char *link = path_join(to, name);

		if (!path_exists(link) && !streq(name, "postgres") &&
			!(g_str_has_suffix(name, ".so") &&
			  g_ptr_array_find_with_equal_func((GPtrArray *) modules, module,
											   g_str_equal, NULL)) &&
			symlink(target, link) != 0)
			return fail_errno(error, "create link", link);
	}
	return true;
}

/* The server finds its modules and files from the place of its program. */
static bool
make_prefix(const Build *build, const GPtrArray *modules, const char *prefix,
			GError **error)
{
	if (!tree_remove(prefix, error))
		return false;
	for (const char *const *name = ARGV("bin", "lib", "."); *name; name++)
	{
		g_autofree char *from = path_join(build->prefix, *name);
		g_autofree char *to = path_join(prefix, *name);

		if (!dir_make(to, error) || !link_others(from, to, modules, error) ||
			(build->confined && !account_give(to, error)))
			return false;
	}
	return true;
}

bool
relink_build(const Build *build, guint32 seed, const GPtrArray *modules,
			 const char *prefix, GError **error)
{
	g_autofree char *dir = path_join(build->prefix, RELINK_DIR);
	g_autofree char *server = path_join(prefix, "bin/postgres");
	g_autoptr(json_t) links = read_links(build, error);
	g_autoptr(Account) account = NULL;
	bool success;

	/* The commands are whatever the build's makefiles said. */
	if (!links || !make_prefix(build, modules, prefix, error) ||
		(build->confined && !(account = sandbox_account(ARGV(build->prefix),
														ARGV(prefix), error))))
		return false;
	success = relink_run(json_object_get(links, "argv"), seed, dir, server,
						 account, error);
	for (guint i = 0; success && i < modules->len; i++)
	{
		const char *name = modules->pdata[i];
		const json_t *module =
			json_object_get(json_object_get(links, "modules"), name);
		g_autofree char *path = g_strdup_printf("%s/lib/%s.so", prefix, name);

		success = relink_run(json_object_get(module, "argv"), seed, dir, path,
							 account, error);
	}
	return success ||
		   error_hint(error,
					  "--no-relink measures the program as it was installed");
}
