/*
 * relink.c
 *	  Relinking postgres and its modules, with the object files in random order.
 *
 * The addresses of functions change a program's speed by about as much as the
 * effects that people want to measure, and any edit moves them.  More rounds on
 * the same two binaries would only confirm that bias.  With a new link order in
 * every round it becomes noise, and the confidence interval accounts for it.
 *
 * Most of that noise cancels if the code that two builds share has the same
 * addresses in both.  So the objects that differ are linked last, and padding
 * makes up for their sizes wherever shared code or data comes after them.
 */
#include "build/relink.h"

#include "common/command.h"
#include "common/files.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "common/text.h"

/* Linking every module would take seconds in each round. */
#define FEW_MODULES 6

/*
 * Padding ends at a multiple of this, which is far more than most patches add.
 * If it is another multiple on the other side, the rounds are only noisier.
 */
#define PADDING_ALIGNMENT (128 * 1024)

/* And then up to this far on, so that nothing has a fixed place in its page */
#define MOST_OFFSET 4096

#define PADDING_FILE "padding.s"

/* What the links of one build have in common */
typedef struct Relink
{
	const char *dir;	 /* its RELINK_DIR */
	const char *padding; /* the path of its PADDING_FILE */
	const Layout *layout;
	const Account *account; /* may be NULL */
} Relink;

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

static GBytes *
map_object(const Build *build, const char *name)
{
	g_autofree char *path = path_join(build->prefix, RELINK_DIR, name);
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);

	return file ? g_mapped_file_get_bytes(file) : NULL;
}

json_t *
relink_shared_objects(const Build *a, const Build *b)
{
	g_autofree char *dir = path_join(a->prefix, RELINK_DIR);
	g_autoptr(GPtrArray) names = dir_list(dir);
	json_t *shared = json_object();

	for (guint i = 0; i < names->len; i++)
	{
		const char *name = names->pdata[i];
		g_autoptr(GBytes) in_a = is_object(name) ? map_object(a, name) : NULL;
		g_autoptr(GBytes) in_b = in_a ? map_object(b, name) : NULL;

		if (in_b && g_bytes_equal(in_a, in_b))
			json_put_flag(shared, name, true);
	}
	return shared;
}

static bool
names_linker(const Build *build)
{
	g_autoptr(json_t) links = read_links(build, NULL);
	json_t *word;
	size_t i;

	json_array_foreach(json_object_get(links, "argv"), i, word)
	{
		if (text_matches("^(-fuse-ld=|--ld-path=|-B)", json_string_value(word)))
			return true;
	}
	return false;
}

const char *const *
relink_choose_linker(const Build *a, const Build *b)
{
	/* Only GNU's linkers keep cold code apart without being asked. */
	static const char *const lld[] = {"-fuse-ld=lld",
									  "-Wl,-z,keep-text-section-prefix", NULL};
	static const char *const gold[] = {"-fuse-ld=gold", NULL};

	if (names_linker(a) || names_linker(b))
		return NULL;
	return command_exists("ld.lld")	   ? lld
		   : command_exists("ld.gold") ? gold
									   : NULL;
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

/*
 * The shared ones come first.  Ranks go by name, so that builds with almost the
 * same files get the same order.
 */
static void
add_shuffled_objects(GPtrArray *args, const Relink *relink, const json_t *argv)
{
	g_autoptr(json_t) objects = json_array();
	g_autoptr(json_t) shuffled = NULL;
	json_t *item;
	size_t i;

	json_array_foreach(argv, i, item)
	{
		const char *name = json_string_value(item);
		json_int_t group = json_flag_at(relink->layout->shared, name);

		if (is_object(name))
			json_array_append_new(
				objects,
				json_pack("{s:O, s:I}", "name", item, "rank",
						  group << 32 | rank_of(name, relink->layout->seed)));
	}
	shuffled = json_largest(objects, "rank", json_array_size(objects));
	json_array_foreach(shuffled, i, item)
		strlist_add(args, ARGV(json_text_at(item, "name")));
}

static bool
write_padding(const Relink *relink, GError **error)
{
	g_autoptr(GString) text = g_string_new(".section .note.GNU-stack,\"\"\n");

	for (const char *const *section =
			 ARGV(".text", ".section .rodata", ".section .data.rel.ro,\"aw\"",
				  ".data", ".bss");
		 *section; section++)
		g_string_append_printf(
			text, "%s\n.balign %d, 0\n.skip %u\n", *section, PADDING_ALIGNMENT,
			1 + rank_of(*section, relink->layout->seed) % MOST_OFFSET);
	return file_write(relink->padding, text->str, 0644, error);
}

static bool
run_link(const Relink *relink, const json_t *argv, const char *output,
		 GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(NULL);
	g_auto(GStrv) env = command_plain_env();
	bool has_objects = false;
	json_t *word;
	size_t i;

	/* The second padding is for the members of archives, which come last. */
	json_array_foreach(argv, i, word)
	{
		if (!is_object(json_string_value(word)))
			strlist_add(args, ARGV(json_string_value(word)));
		else if (!has_objects)
		{
			strlist_add(args, ARGV(relink->padding));
			add_shuffled_objects(args, relink, argv);
			strlist_add(args, ARGV(relink->padding));
			has_objects = true;
		}
	}
	strlist_add(args, relink->layout->linker);

	/* Given assembler, clang warns of each flag for C, which -Werror fails. */
	strlist_add(args, ARGV("-w", "-o", output));
	return command_run(&(Command){.argv = strlist_vector(args),
								  .dir = relink->dir,
								  .env = env,
								  .account = relink->account},
					   NULL, error);
}

bool
relink_try(const json_t *argv, const char *dir, const char *output,
		   const Account *account, GError **error)
{
	g_autofree char *padding = path_join(dir, PADDING_FILE);
	const Relink relink = {.dir = dir,
						   .padding = padding,
						   .layout = &(Layout){0},
						   .account = account};

	return write_padding(&relink, error) &&
		   run_link(&relink, argv, output, error);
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
relink_build(const Build *build, const Layout *layout, const char *prefix,
			 GError **error)
{
	const GPtrArray *modules = layout->modules;
	g_autofree char *dir = path_join(build->prefix, RELINK_DIR);
	g_autofree char *padding = path_join(prefix, PADDING_FILE);
	Relink relink = {.dir = dir, .padding = padding, .layout = layout};
	g_autofree char *server = path_join(prefix, "bin/postgres");
	g_autoptr(json_t) links = read_links(build, error);
	g_autoptr(Account) account = NULL;
	bool success;

	/* The commands are whatever the build's makefiles said. */
	if (!links || !make_prefix(build, modules, prefix, error) ||
		!write_padding(&relink, error) ||
		(build->confined && !(account = sandbox_account(ARGV(build->prefix),
														ARGV(prefix), error))))
		return false;
	relink.account = account;
	success = run_link(&relink, json_object_get(links, "argv"), server, error);
	for (guint i = 0; success && i < modules->len; i++)
	{
		const char *name = modules->pdata[i];
		const json_t *module =
			json_object_get(json_object_get(links, "modules"), name);
		g_autofree char *path = g_strdup_printf("%s/lib/%s.so", prefix, name);

		success =
			run_link(&relink, json_object_get(module, "argv"), path, error);
	}
	return success ||
		   error_hint(error,
					  "--no-relink measures the program as it was installed");
}
