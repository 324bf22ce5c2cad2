/*
 * extension.c
 *	  Building users' extensions with PGXS, into a private copy of a build.
 *
 * An installation finds its files relative to its programs, so a copy is a
 * build of its own.  Neither the cache nor the user's source is written to.
 * The makefiles of a patched server are untrusted, and so is what they install.
 */
#include "build/extension.h"

#include <stdlib.h>

#include "common/command.h"
#include "common/console.h"
#include "common/json.h"
#include "common/mirror.h"
#include "common/sandbox.h"
#include "common/text.h"
#include "source/partial_clone.h"

#define MAKE_TIMEOUT 3600.0

/* Files that are no part of an extension's source */
#define NOT_SOURCE "/\\.(git|deps)(/|$)|\\.(o|so|bc)$"

typedef struct Extension
{
	char *dir;
	char *name;
	Repository *repository; /* with "commit", NULL unless it is DIR@REV */
	char *commit;
} Extension;

static void
extension_clear(Extension *extension)
{
	g_free(extension->dir);
	g_free(extension->name);
	g_clear_pointer(&extension->repository, repository_free);
	g_free(extension->commit);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Extension, extension_clear)

static bool
has_makefile(const char *dir)
{
	g_autofree char *plain = path_join(dir, "Makefile");
	g_autofree char *gnu = path_join(dir, "GNUmakefile");

	return path_exists(plain) || path_exists(gnu);
}

/* Both a directory and a revision may have an "@" in them. */
static bool
read_spec(const char *spec, Extension *extension, GError **error)
{
	g_autofree char *dir = g_strdup(spec);
	g_autofree char *base = NULL;
	char *at = NULL;

	while (!g_file_test(dir, G_FILE_TEST_IS_DIR))
	{
		if (!(at = strrchr(dir, '@')))
			return refuse(error, "the extension \"%s\" is not a directory",
						  spec) ||
				   error_hint(error, "give the directory of its source, or "
									 "DIR@REV for a revision in git");
		*at = '\0';
	}
	if (!(extension->dir = realpath(dir, NULL)))
		return fail_errno(error, "find", dir);
	extension->name = text_recode(base = g_path_get_basename(extension->dir));
	if (!at)
		return has_makefile(dir) ||
			   refuse(error, "the extension \"%s\" has no Makefile", spec) ||
			   error_hint(error, "give the directory whose Makefile uses PGXS");
	if (!(extension->repository = repository_open(extension->dir, error)))
		return false;
	extension->repository->project = PROJECT_EXTENSION;
	extension->commit =
		repository_commit(extension->repository, spec + (at - dir) + 1, error);
	return extension->commit != NULL;
}

typedef struct Digest
{
	GChecksum *checksum;
	size_t root_length;
} Digest;

static bool
digest_file(const char *path, const struct stat *status, void *arg)
{
	const Digest *digest = arg;
	const char *name = path + digest->root_length;
	g_autofree char *sha256 = NULL;

	if (!S_ISREG(status->st_mode) || text_matches(NOT_SOURCE, name) ||
		!(sha256 = file_sha256(path, NULL)))
		return true;
	g_checksum_update(digest->checksum, (const guchar *) name, -1);
	g_checksum_update(digest->checksum, (const guchar *) sha256, -1);
	return true;
}

static json_t *
describe(const Extension *extension)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

	g_assert(extension->dir);
	if (extension->commit)
		return json_pack("{s:s, s:s}", "name", extension->name, "commit",
						 extension->commit);
	tree_walk(extension->dir, digest_file,
			  &(Digest){checksum, strlen(extension->dir)});
	return json_pack("{s:s, s:s}", "name", extension->name, "sha256",
					 g_checksum_get_string(checksum));
}

json_t *
extensions_describe(char *const *specs, GError **error)
{
	g_autoptr(json_t) all = json_array();

	for (; specs && *specs; specs++)
	{
		g_auto(Extension) extension = {0};

		if (!read_spec(*specs, &extension, error))
			return NULL;
		json_array_append_new(all, describe(&extension));
	}
	return g_steal_pointer(&all);
}

/* A copy of a package, even of conda-forge's, still uses the original's files.
 */
static bool
check_relocation(const Build *copy, GError **error)
{
	g_autofree char *inside = g_strconcat(copy->prefix, "/", NULL);

	for (const char *const *option =
			 ARGV("--pgxs", "--pkglibdir", "--sharedir");
		 *option; option++)
	{
		g_autofree char *path = build_ask(copy, "pg_config", ARGV(*option));
		g_autofree char *real = path ? realpath(path, NULL) : NULL;

		if (!real || !g_str_has_prefix(real, inside))
			return refuse(error, "extensions cannot be built for %s",
						  copy->spec) ||
				   error_detail(error,
								"pg_config %s must name a path that exists "
								"inside the build's directory",
								*option) ||
				   error_hint(error, "use stock, dyno, git:REV, "
									 "or a directory that make install filled");
	}
	return true;
}

static bool
pack_source(const Extension *extension, const char *archive, GError **error)
{
	g_autofree char *output = NULL;

	if (!extension->commit)
		return command_run(
			&(Command){.argv = ARGV("tar", "-c", "--force-local",
									"--exclude=.git", "-f", archive, "."),
					   .dir = extension->dir},
			NULL, error);
	if (!partial_clone_fetch(extension->repository, extension->commit, error))
		return false;
	output = repository_ask(
		extension->repository,
		ARGV("archive", "--format=tar", "-o", archive, extension->commit),
		error);
	return output != NULL;
}

/* A released binary names the compiler of the machine that built it. */
static bool
has_its_compiler(const Build *build)
{
	const char *cc = json_text_at(build->facts, "cc");
	g_autofree char *program = cc ? g_strndup(cc, strcspn(cc, " ")) : NULL;

	return program && command_exists(program);
}

/* "step" has the directory, the environment and the account. */
static bool
run_make(const Build *copy, Command step, const char *const *words,
		 GError **error)
{
	g_autoptr(GPtrArray) args =
		strlist_new(ARGV("make", "--silent", "USE_PGXS=1", "with_llvm=no"));

	strlist_printf(args, "--jobs=%d", cpu_count());
	strlist_printf(args, "PG_CONFIG=%s/bin/pg_config", copy->prefix);
	if (!has_its_compiler(copy))
		strlist_add(args, ARGV("CC=cc", "CXX=c++"));
	strlist_add(args, words);
	step.argv = strlist_vector(args);
	return command_run(&step, NULL, error);
}

static bool
make_and_stage(const Build *copy, const char *archive, const char *work,
			   const char *staging, GError **error)
{
	g_autofree char *destination = g_strconcat("DESTDIR=", staging, NULL);
	g_autoptr(Account) account = NULL;
	g_auto(GStrv) env =
		g_environ_setenv(build_put_first_in_path(copy, command_plain_env()),
						 "CCACHE_DISABLE", "1", TRUE);
	Command step = {.argv = ARGV("tar", "-x", "--no-same-owner", "-f", "-"),
					.dir = work,
					.env = env,
					.input_file = archive,
					.timeout = MAKE_TIMEOUT};

	if (!dir_make(work, error) || !dir_make(staging, error) ||
		(copy->confined &&
		 !(account_give(work, error) && account_give(staging, error) &&
		   (step.account = account = sandbox_account(
				ARGV(copy->prefix), ARGV(work, staging), error)))) ||
		!command_run(&step, NULL, error))
		return false;
	step.input_file = NULL;

	/* The user's own objects may have been compiled for another server. */
	if (run_make(copy, step, ARGV("clean"), error) &&
		run_make(copy, step, NULL, error) &&
		run_make(copy, step, ARGV("install", destination), error))
		return true;
	return error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_UNBUILDABLE);
}

static bool
install_one(const Build *copy, const Extension *extension, GError **error)
{
	g_autofree char *archive = path_join(copy->scratch->dir, "source.tar");
	g_autofree char *work = path_join(copy->scratch->dir, "source");
	g_autofree char *staging = path_join(copy->scratch->dir, "staging");
	g_autofree char *staged = path_join(staging, copy->prefix, ".");

	console_note("building the extension %s for %s", extension->name,
				 copy->spec);
	if (!pack_source(extension, archive, error))
		return false;
	if (!make_and_stage(copy, archive, work, staging, error))
	{
		if (error_is(*error, DYNO_ERROR_UNBUILDABLE))
			g_prefix_error(error, "the extension %s does not build for %s: ",
						   extension->name, copy->spec);
		return false;
	}
	if (copy->confined)
		sandbox_sanitize(staging);
	if (!path_exists(staged))
		return refuse(error, "the extension %s installed nothing",
					  extension->name) ||
			   error_hint(error, "its Makefile must use PGXS");
	return command_run(
			   &(Command){.argv = ARGV("cp", "-R", "--remove-destination",
									   staged, copy->prefix)},
			   NULL, error) &&
		   tree_remove(archive, error) && tree_remove(work, error) &&
		   tree_remove(staging, error);
}

/* A result names the original, since the copy does not outlast the command. */
static Build *
copy_build(Build *build, GError **error)
{
	g_autoptr(Scratch) scratch = scratch_new(error);
	g_autofree char *prefix =
		scratch ? path_join(scratch->dir, "install") : NULL;
	Build *copy;

	if (!prefix || !tree_mirror(build->prefix, prefix, error) ||
		!(copy =
			  build_open_confined(build->spec, prefix, build->trusted, error)))
		return NULL;
	copy->confined = build->confined;
	copy->scratch = g_steal_pointer(&scratch);
	copy->original = build_ref(build);
	json_object_update(copy->facts, build->facts);
	return copy;
}

Build *
extensions_install(Build *build, char *const *specs, GError **error)
{
	g_autoptr(Build) copy = NULL;

	if (!specs || !*specs)
		return build_ref(build);
	if (!(copy = copy_build(build, error)) || !check_relocation(copy, error))
		return NULL;
	for (; *specs; specs++)
	{
		g_auto(Extension) extension = {0};

		if (!read_spec(*specs, &extension, error) ||
			!install_one(copy, &extension, error))
			return NULL;
		json_append_at(copy->facts, "extensions", describe(&extension));
	}
	return g_steal_pointer(&copy);
}
