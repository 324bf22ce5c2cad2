/*
 * link_inputs.c
 *	  Keeping with an installation what is needed to link its programs again.
 *
 * RELINK_DIR gets a copy of each object file and archive, and RELINK_FILE the
 * commands, without their -o, to be run in that directory: "argv" for the
 * server, and "modules" with an "argv" and a "digest" for each NAME.so.
 */
#include "build/link_inputs.h"

#include "build/build.h"
#include "build/relink.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/mirror.h"
#include "common/sandbox.h"
#include "common/text.h"

#define THIN_ARCHIVE "!<thin>\n"

typedef struct Keeper
{
	char *tree; /* with no symbolic links in it */
	char *dir;
	const char *writable_dir; /* as in BuildDirs */
	Account *account;		  /* that compiled the tree, or NULL */
	GPtrArray *copied;		  /* the names of this time's copies */
} Keeper;

static void
keeper_clear(Keeper *keeper)
{
	g_free(keeper->tree);
	g_free(keeper->dir);
	g_clear_pointer(&keeper->account, account_free);
	g_ptr_array_unref(keeper->copied);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Keeper, keeper_clear)

static bool
is_up_to_date(const char *copy, const char *original)
{
	struct stat copied;
	struct stat made;

	return stat(copy, &copied) == 0 && stat(original, &made) == 0 &&
		   is_older(&made, &copied);
}

/* It only names its members, so a copy of it would be of no use. */
static bool
is_thin_archive(const char *path)
{
	g_autoptr(GMappedFile) file = g_str_has_suffix(path, ".a")
									  ? g_mapped_file_new(path, FALSE, NULL)
									  : NULL;

	return file && g_mapped_file_get_length(file) >= strlen(THIN_ARCHIVE) &&
		   memcmp(g_mapped_file_get_contents(file), THIN_ARCHIVE,
				  strlen(THIN_ARCHIVE)) == 0;
}

/* A copy is named after its place in the tree, which no other has. */
static bool
copy_input(const Keeper *keeper, const char *from, json_t *argv, GError **error)
{
	g_autofree char *name =
		g_strdelimit(g_strdup(from + strlen(keeper->tree)), "/", '_');
	g_autofree char *to = path_join(keeper->dir, name);

	/* meson has some objects in two archives. */
	if (!g_str_has_suffix(name, ".o") || !json_has_string(argv, name))
		json_append_printf(argv, "%s", name);
	if (is_up_to_date(to, from) ||
		g_strv_contains(strlist_vector(keeper->copied), name))
		return true;
	strlist_add(keeper->copied, ARGV(name));
	return tree_remove(to, error) && tree_mirror(from, to, error);
}

/* NULL unless it names a file in the tree: the command may be untrusted. */
static char *
file_in_tree(const Keeper *keeper, const char *directory, const char *word)
{
	g_autofree char *path = g_canonicalize_filename(word, directory);
	g_autofree char *real = realpath(path, NULL);

	return real && g_str_has_prefix(real, keeper->tree) &&
				   real[strlen(keeper->tree)] == '/'
			   ? g_steal_pointer(&real)
			   : NULL;
}

static bool
copy_members(const Keeper *keeper, const char *archive, json_t *argv,
			 GError **error)
{
	g_autofree char *listed =
		command_ask_as(keeper->account, ARGV("ar", "t", archive));
	g_auto(GStrv) members = text_capture_all("(.+)", listed);

	for (char **member = members; *member; member++)
	{
		g_autofree char *path = file_in_tree(keeper, "/", *member);

		if (path && !copy_input(keeper, path, argv, error))
			return false;
	}
	return interrupt_check(error);
}

static bool
add_word(const Keeper *keeper, const char *directory, const char *word,
		 json_t *argv, GError **error)
{
	g_autofree char *path = text_matches("^[^-].*\\.(o|a|so[.\\d]*)$", word)
								? file_in_tree(keeper, directory, word)
								: NULL;

	/* The tree's shared libraries are installed, just above RELINK_DIR. */
	if (path && !text_matches("\\.[oa]$", path))
		json_append_printf(argv, "..%s", strrchr(path, '/'));
	else if (path)
		return (is_thin_archive(path) ? copy_members : copy_input)(keeper, path,
																   argv, error);
	else if (g_str_has_prefix(word, "-L."))
		json_append_printf(argv, "-L..");
	else if (!streq(word, "ccache"))
		json_append_printf(argv, "%s", word);
	return true;
}

/* Gives the command as it can be repeated; it is empty if that is not so. */
static json_t *
keep_link(const Keeper *keeper, const json_t *link, GError **error)
{
	g_autoptr(json_t) argv = json_array();
	g_auto(GStrv) words = NULL;

	g_shell_parse_argv(json_text_at(link, "command"), NULL, &words, NULL);
	for (char **word = words; word && *word; word++)
		if (streq(*word, "-o") && word[1])
			word++;
		else if (!add_word(keeper, json_text_at(link, "directory"), *word, argv,
						   error))
			return NULL;
	return g_steal_pointer(&argv);
}

/* A library for clients has a version script, and no server loads it. */
static char *
module_name(const json_t *link, const char *prefix)
{
	g_autofree char *name =
		text_capture("([\\w-]+)\\.so$", json_text_at(link, "output"));
	g_autofree char *installed =
		g_strdup_printf("%s/lib/%s.so", prefix, name ? name : "");

	return name && path_exists(installed) &&
				   !text_matches("version-script",
								 json_text_at(link, "command"))
			   ? g_steal_pointer(&name)
			   : NULL;
}

static bool
keep_links(const Keeper *keeper, const json_t *links, const char *prefix,
		   json_t *record, GError **error)
{
	json_t *link;
	size_t i;

	json_array_foreach(links, i, link)
	{
		g_autofree char *module = module_name(link, prefix);
		json_t *argv;

		if (!json_text_at(link, "command") ||
			!json_text_at(link, "directory") ||
			(!module &&
			 !text_matches("(^|/)postgres$", json_text_at(link, "output"))))
			continue;
		if (!(argv = keep_link(keeper, link, error)))
			return false;
		json_object_set_new(
			module ? json_object_at(json_object_at(record, "modules"), module)
				   : record,
			"argv", argv);
	}
	return true;
}

/* The digests tell which modules differ between two builds. */
static void
update_digest(const Keeper *keeper, json_t *module)
{
	const json_t *argv = json_object_get(module, "argv");
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	bool is_stale = false;
	json_t *word;
	size_t i;

	json_array_foreach(argv, i, word)
		is_stale |= g_strv_contains(strlist_vector(keeper->copied),
									json_string_value(word));
	json_array_foreach(is_stale ? argv : NULL, i, word)
	{
		g_autofree char *path = path_join(keeper->dir, json_string_value(word));
		g_autofree char *sha256 =
			text_matches("^_[^/]*\\.o$", json_string_value(word))
				? file_sha256(path, NULL)
				: NULL;

		if (sha256)
			g_checksum_update(checksum, (const guchar *) sha256, -1);
	}
	if (is_stale)
		json_put_text(module, "digest", g_checksum_get_string(checksum));
}

/* Without debug information, a link takes a fraction of the time. */
static bool
strip_copies(const Keeper *keeper, GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(ARGV("strip", "--strip-debug"));

	strlist_add(args, strlist_vector(keeper->copied));
	return keeper->copied->len == 0 ||
		   command_run(&(Command){.argv = strlist_vector(args),
								  .dir = keeper->dir,
								  .account = keeper->account},
					   NULL, error);
}

static const char *
obstacle(const json_t *links)
{
	json_t *link;
	size_t i;

	json_array_foreach(links, i, link)
	{
		if (text_matches(" -flto", json_text_at(link, "command")))
			return "with -flto, every link would take minutes";
	}
	return command_exists("strip") ? NULL : "the program strip was not on PATH";
}

/* Runs the link once, so that no round is the first to find that it fails. */
static char *
try_link(const Keeper *keeper, const json_t *argv)
{
	g_autofree char *output = path_join(keeper->dir, "trial");
	g_autoptr(GError) problem = NULL;

	if (json_array_size(argv) == 0)
		return g_strdup("the command that links its server was not seen");
	relink_try(argv, keeper->dir, output, keeper->account, &problem);
	if (keeper->writable_dir)
		sandbox_sanitize(keeper->writable_dir);
	unlink(output);
	return problem
			   ? g_strconcat(
					 "a trial of the link failed: ", error_cause(problem), NULL)
			   : NULL;
}

static bool
keep_reason(const char *dir, const char *reason, GError **error)
{
	g_autofree char *path = path_join(dir, RELINK_REASON_FILE);

	return interrupt_check(error) && home_check_space(error) &&
		   tree_remove(dir, error) && dir_make(dir, error) &&
		   file_write(path, reason, 0644, error);
}

bool
link_inputs_keep(const json_t *links, const BuildDirs *build_dirs,
				 const char *prefix, GError **error)
{
	g_auto(Keeper) keeper = {.tree = realpath(build_dirs->tree, NULL),
							 .dir = path_join(prefix, RELINK_DIR),
							 .writable_dir = build_dirs->writable_dir,
							 .copied = strlist_new(NULL)};
	g_autofree char *path = path_join(keeper.dir, RELINK_FILE);
	g_autofree char *reason_path = path_join(keeper.dir, RELINK_REASON_FILE);
	g_autoptr(json_t) record = json_read_versioned(path, RELINK_FORMAT, NULL);
	g_autofree char *reason = g_strdup(obstacle(links));
	bool is_first = record == NULL;
	const char *name;
	json_t *module;

	if (!keeper.tree)
		return fail_errno(error, "resolve", build_dirs->tree);
	if (path_exists(reason_path))
		return true;
	if (reason)
		return keep_reason(keeper.dir, reason, error);
	if (is_first)
		record = json_pack("{s:i, s:{}}", "format", RELINK_FORMAT, "modules");
	if (!dir_make(keeper.dir, error) ||
		(build_dirs->writable_dir &&
		 !(account_give(keeper.dir, error) &&
		   (keeper.account = sandbox_account(
				NULL, ARGV(build_dirs->writable_dir), error)))) ||
		!keep_links(&keeper, links, prefix, record, error) ||
		!strip_copies(&keeper, error))
		return false;
	json_object_foreach(json_object_get(record, "modules"), name, module)
		update_digest(&keeper, module);
	if (is_first &&
		(reason = try_link(&keeper, json_object_get(record, "argv"))))
		return keep_reason(keeper.dir, reason, error);
	return json_write_file(path, record, error);
}
