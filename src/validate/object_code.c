/*
 * object_code.c
 *	  How the programs and other files of two installed builds differ.
 *
 * With ccache, most files are the same byte for byte.  Only the others are
 * disassembled, in the sandbox, since a patch can install anything.
 */
#include "validate/object_code.h"

#include <elf.h>

#include "common/command.h"
#include "common/console.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "validate/disassembly.h"

#define SIDES 2

/* No server runs these.  The bitcode follows the code of the server itself. */
#define NOT_RUN                                                                \
	"^(include|" RELINK_DIR "|lib/(pgxs|pkgconfig|bitcode))/|^lib/[^/]+\\.a$"

#define OUTPUT_LIMIT_MB 2048

/* One side's version of a program or library */
typedef struct Binary
{
	const Build *build;
	const char *name;
	const json_t *files;
	const Scratch *scratch;
} Binary;

/* The digest of each file that a build installs, by its name */
typedef struct Listing
{
	const Build *build;
	json_t *digests;
	GError **error;
} Listing;

static bool
list_file(const char *path, const struct stat *status, void *arg)
{
	const Listing *listing = arg;
	const char *name = path + strlen(listing->build->prefix) + 1;
	g_autofree char *digest = NULL;

	if (!S_ISREG(status->st_mode) || text_matches(NOT_RUN, name))
		return true;
	return (digest = file_sha256(path, listing->error)) &&
		   json_object_set_new_nocheck(listing->digests, name,
									   json_string(digest)) == 0;
}

static bool
is_binary(const Build *build, const char *name)
{
	g_autofree char *path = path_join(build->prefix, name);
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);

	return file && g_mapped_file_get_length(file) >= SELFMAG &&
		   memcmp(g_mapped_file_get_contents(file), ELFMAG, SELFMAG) == 0;
}

/* Returns a DisassemblyRecord, with a digest of all that is not code as "data".
 */
static json_t *
read_binary(void *arg, GError **error)
{
	const Binary *binary = arg;
	g_autofree char *path = path_join(binary->build->prefix, binary->name);
	g_autofree char *dir =
		g_strdup_printf("%s/%d", binary->scratch->dir, (int) getpid());
	g_autofree char *data = path_join(dir, "data");
	g_autofree char *log = g_strconcat(dir, ".log", NULL);
	g_auto(GStrv) env = command_plain_env();
	g_autoptr(Account) account =
		dir_make(dir, error) && account_give(dir, error)
			? sandbox_account(ARGV(binary->build->prefix), ARGV(dir), error)
			: NULL;
	Command command = {.dir = dir, .env = env, .account = account};
	g_autoptr(json_t) record = NULL;
	g_autofree char *digest = NULL;
	bool success;

	command.argv =
		ARGV("objcopy", "--output-target=binary", "--remove-section=.text",
			 "--remove-section=.note.gnu.build-id", path, data);
	if (!account || !command_run(&command, NULL, error))
		return NULL;
	sandbox_sanitize(dir);
	if (!(digest = file_sha256(data, error)))
		return NULL;
	command.argv = ARGV("objdump", "--disassemble", "--line-numbers",
						"--no-show-raw-insn", path);
	command.log = log;
	command.log_limit_mb = OUTPUT_LIMIT_MB;
	command.on_line = disassembly_read_line;
	command.arg = disassembly_new(binary->files);
	success = command_run(&command, NULL, error);
	record = disassembly_finish(command.arg);
	json_put_text(record, "data", digest);
	return success ? g_steal_pointer(&record) : NULL;
}

/* "a" or "b" is NULL if that side lacks the binary. */
static void
add_differences(json_t *record, const json_t *a, const json_t *b)
{
	const char *name;
	json_t *symbol;

	for (const char *const *key = ARGV("digest", "data"); *key; key++)
		if (!json_equal(json_object_get(a, *key), json_object_get(b, *key)))
			json_put_flag(record, "is_identical", false);
	json_object_foreach(disassembly_get(b, symbols), name, symbol)
	{
		const json_t *old = json_object_get(disassembly_get(a, symbols), name);

		if (json_text_at(symbol, "file") &&
			json_number_at(old, "hash") != json_number_at(symbol, "hash"))
			json_put_text(object_code_get(record, symbols), name,
						  json_text_at(symbol, "file"));
	}
	json_object_update_recursive(object_code_get(record, lines),
								 disassembly_get(b, lines));
}

static bool
compare_file(json_t *record, Build *const *builds, const char *name,
			 const json_t *files, GError **error)
{
	g_autoptr(Scratch) scratch = scratch_new(error);
	Binary binaries[SIDES];
	Subprocess readers[SIDES] = {0};
	bool success;

	if (!scratch)
		return false;
	for (int side = 0; side < SIDES; side++)
	{
		binaries[side] = (Binary){builds[side], name, files, scratch};
		if (is_binary(builds[side], name))
			readers[side] =
				(Subprocess){.function = read_binary, .arg = &binaries[side]};
	}
	if (!readers[0].function && !readers[1].function)
	{
		json_put_flag(record, "is_identical", false);
		json_append_printf(object_code_get(record, other_files), "%s", name);
		return true;
	}
	console_progress("comparing the object code of %s", name);
	success = subprocess_run_all(readers, SIDES, error);
	add_differences(record, readers[0].answer, readers[1].answer);
	return subprocess_finish_all(readers, SIDES, success, error);
}

json_t *
object_code_compare(Build *const *builds, const json_t *files, GError **error)
{
	g_autoptr(json_t) record =
		json_pack("{s:b, s:{}, s:{}, s:[]}", "is_identical", true, "symbols",
				  "lines", "other_files");
	g_autoptr(json_t) a = json_object();
	g_autoptr(json_t) b = json_object();
	g_autoptr(json_t) all = NULL;
	const char *name;
	json_t *digest;

	if (!tree_walk(builds[0]->prefix, list_file,
				   &(Listing){builds[0], a, error}) ||
		!tree_walk(builds[1]->prefix, list_file,
				   &(Listing){builds[1], b, error}))
		return NULL;
	all = json_copy(a);
	json_object_update(all, b);
	json_object_foreach(all, name, digest)
	{
		if (!json_equal(json_object_get(a, name), json_object_get(b, name)) &&
			!compare_file(record, builds, name, files, error))
			return NULL;
	}
	console_progress_done();
	return g_steal_pointer(&record);
}
