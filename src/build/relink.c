/*
 * relink.c
 *	  Relinking postgres with its object files in a random order.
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
#include "common/mirror.h"
#include "common/sandbox.h"

#define LINK_FORMAT 1

static bool
is_object(const char *word)
{
	return g_str_has_suffix(word, ".o");
}

static bool
is_up_to_date(const char *copy, const char *original)
{
	struct stat copied;
	struct stat made;

	return stat(copy, &copied) == 0 && stat(original, &made) == 0 &&
		   is_older(&made, &copied);
}

bool
relink_prepare(const char *link_line, const char *tree, const char *prefix,
			   const Account *account, GError **error)
{
	g_autofree char *dir = path_join(prefix, RELINK_DIR);
	g_autofree char *config = path_join(dir, RELINK_FILE);
	g_autoptr(GPtrArray) strip = strlist_new(ARGV("strip", "--strip-debug"));
	g_autoptr(json_t) link =
		json_pack("{s:i, s:[]}", "format", LINK_FORMAT, "argv");
	json_t *argv = json_object_get(link, "argv");
	guint options = strip->len;
	bool has_inputs = false;
	g_auto(GStrv) words = NULL;

	/* With link-time optimisation, linking is compiling, and takes minutes. */
	if (strstr(link_line, "-flto") || !command_exists("strip") ||
		!g_shell_parse_argv(link_line, NULL, &words, NULL))
		return true;
	if (!dir_make(dir, error) || (account && !account_give(dir, error)))
		return false;

	for (int i = 0; words[i] && !streq(words[i], "-o"); i++)
	{
		g_autofree char *name =
			g_strdelimit(g_strconcat("_", words[i], NULL), "/", '_');
		g_autofree char *from = path_join(tree, "src/backend", words[i]);
		g_autofree char *to = path_join(dir, name);
		bool is_input = (is_object(name) || g_str_has_suffix(name, ".a")) &&
						path_exists(from);

		has_inputs |= is_input;
		if (is_input && !is_up_to_date(to, from))
		{
			if (!tree_remove(to, error) || !tree_mirror(from, to, error))
				return false;
			strlist_add(strip, ARGV(name));
		}
		if (!streq(words[i], "ccache"))
			json_append_printf(argv, "%s", is_input ? name : words[i]);
	}

	if (!has_inputs)
		return true;

	/* Without debug information, a link takes a fraction of the time. */
	return (strip->len == options ||
			command_run(&(Command){.argv = strlist_vector(strip),
								   .dir = dir,
								   .account = account},
						NULL, error)) &&
		   json_write_file(config, link, error);
}

static guint32
rank_of(const char *name, guint32 seed)
{
	g_autoptr(GRand) mixer =
		g_rand_new_with_seed_array((guint32[]){seed, g_str_hash(name)}, 2);

	return g_rand_int(mixer);
}

bool
relink_server(const Build *build, guint32 seed, const char *path,
			  GError **error)
{
	g_autofree char *dir = path_join(build->prefix, RELINK_DIR);
	g_autofree char *config = path_join(dir, RELINK_FILE);
	g_autoptr(json_t) link = json_read_versioned(config, LINK_FORMAT, error);
	g_autoptr(json_t) objects = json_array();
	g_autoptr(json_t) shuffled = NULL;
	g_autoptr(GPtrArray) args = strlist_new(NULL);
	g_auto(GStrv) env = command_plain_env();
	g_autofree char *place = g_path_get_dirname(path);
	g_autoptr(Account) account = NULL;
	size_t placed = 0;
	json_t *word;
	size_t i;

	if (!link || !tree_remove(place, error) || !dir_make(place, error))
		return false;

	/* The command is whatever the build's makefiles said. */
	if (build->confined &&
		!(account_give(place, error) &&
		  (account = sandbox_account(ARGV(build->prefix), ARGV(place), error))))
		return false;

	/* By name, so that builds with almost the same files get the same order. */
	json_array_foreach(json_object_get(link, "argv"), i, word)
	{
		if (is_object(json_string_value(word)))
			json_array_append_new(
				objects,
				json_pack("{s:O, s:I}", "name", word, "rank",
						  (json_int_t) rank_of(json_string_value(word), seed)));
	}
	shuffled = json_largest(objects, "rank", json_array_size(objects));
	json_array_foreach(json_object_get(link, "argv"), i, word)
		strlist_add(
			args,
			ARGV(is_object(json_string_value(word))
					 ? json_text_at(json_array_get(shuffled, placed++), "name")
					 : json_string_value(word)));
	strlist_add(args, ARGV("-o", path));
	return command_run(&(Command){.argv = strlist_vector(args),
								  .dir = dir,
								  .env = env,
								  .account = account},
					   NULL, error) ||
		   error_hint(error,
					  "--no-relink measures the program as it was installed");
}
