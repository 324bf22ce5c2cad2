/*
 * git_tree.c
 *	  The exact source of a git build: a revision, with any patches.
 *
 * All of it happens in a scratch repository that borrows the user's objects,
 * so nothing is added to theirs.
 */
#include "source/git_tree.h"

#include "common/command.h"
#include "patch/unpack.h"
#include "source/partial_clone.h"
#include "source/patch_queue.h"

static void
git_tree_clear(void *arg)
{
	GitTree *git_tree = arg;

	g_clear_pointer(&git_tree->scratch, scratch_free);
	g_strfreev(git_tree->env);
	g_free(git_tree->commit);
	g_free(git_tree->tree);
}

GitTree *
git_tree_ref(GitTree *git_tree)
{
	return g_rc_box_acquire(git_tree);
}

void
git_tree_unref(GitTree *git_tree)
{
	g_rc_box_release_full(git_tree, git_tree_clear);
}

/* "work_tree" may be NULL, and so may "output". */
static bool
git(char **env, const char *work_tree, const char *const *more, char **output,
	GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(ARGV("git"));

	if (work_tree)
		strlist_add(args, ARGV("--work-tree", work_tree));
	strlist_add(args, more);
	return command_run(&(Command){.argv = strlist_vector(args),
								  .dir = work_tree ? work_tree : "/",
								  .env = env},
					   output, error);
}

bool
git_tree_save(GitTree *git_tree, GError **error)
{
	g_clear_pointer(&git_tree->tree, g_free);
	return git(git_tree->env, NULL, ARGV("write-tree"), &git_tree->tree,
			   error) &&
		   g_strchomp(git_tree->tree);
}

static bool
borrow_objects(const GitTree *git_tree, const Repository *repository,
			   GError **error)
{
	g_autofree char *path =
		path_join(git_tree->scratch->dir, "objects/info/alternates");

	return git(git_tree->env, NULL,
			   ARGV("init", "--quiet", "--bare", "--template="), NULL, error) &&
		   file_write(path, repository->objects, 0644, error);
}

/* The user's own git knows all that it is to ignore. */
static bool
add_work_tree(const GitTree *git_tree, const Repository *repository,
			  GError **error)
{
	g_autofree char *files = NULL;

	if (!repository->work_tree)
		return refuse(error, "\"%s\" has no work tree for git:. to build",
					  repository->dir);
	files = repository_ask(repository,
						   ARGV("-C", repository->work_tree, "ls-files",
								"--cached", "--others", "--exclude-standard"),
						   error);
	return files &&
		   git(git_tree->env, NULL, ARGV("read-tree", "--empty"), NULL,
			   error) &&
		   command_run(
			   &(Command){.argv = ARGV("git", "--work-tree=.", "update-index",
									   "--add", "--remove", "--stdin"),
						  .dir = repository->work_tree,
						  .env = git_tree->env,
						  .input = files},
			   NULL, error);
}

GitTree *
git_tree_new(const Repository *repository, const char *revision, GError **error)
{
	g_autoptr(GitTree) git_tree = g_rc_box_new0(GitTree);
	bool is_work_tree = streq(revision, ".");

	if (!(git_tree->commit = repository_commit(
			  repository, is_work_tree ? "HEAD" : revision, error)) ||
		!partial_clone_fetch(repository, git_tree->commit, error) ||
		!(git_tree->scratch = scratch_new(error)))
		return NULL;
	git_tree->env = g_environ_unsetenv(command_plain_env(), "HOME");
	git_tree->env =
		g_environ_setenv(git_tree->env, "GIT_CONFIG_NOSYSTEM", "1", TRUE);
	git_tree->env = g_environ_setenv(git_tree->env, "GIT_DIR",
									 git_tree->scratch->dir, TRUE);

	return borrow_objects(git_tree, repository, error) &&
				   (is_work_tree ? add_work_tree(git_tree, repository, error)
								 : git(git_tree->env, NULL,
									   ARGV("read-tree", git_tree->commit),
									   NULL, error)) &&
				   git_tree_save(git_tree, error)
			   ? g_steal_pointer(&git_tree)
			   : NULL;
}

bool
git_tree_patch(GitTree *git_tree, const char *const *paths, GError **error)
{
	for (; *paths; paths++)
	{
		g_autofree char *diff = unpack_diff(*paths, error);

		if (diff &&
			command_run(&(Command){.argv = ARGV("git", "apply", "--cached",
												"--whitespace=nowarn"),
								   .dir = "/",
								   .env = git_tree->env,
								   .input = diff},
						NULL, error))
			continue;
		if (!error_is_interrupt(*error))
			g_prefix_error(error, "could not apply \"%s\" to %.12s: ", *paths,
						   git_tree->commit);
		return error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_UNBUILDABLE);
	}
	return git_tree_save(git_tree, error);
}

char *
git_tree_major(const GitTree *git_tree, GError **error)
{
	g_autofree char *configure = NULL;
	g_auto(GStrv) version = NULL;

	if (!git(git_tree->env, NULL, ARGV("cat-file", "blob", ":configure"),
			 &configure, error))
	{
		error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_UNBUILDABLE);
		return NULL;
	}
	version = g_regex_split_simple("^PACKAGE_VERSION='(\\d+)", configure,
								   G_REGEX_MULTILINE | G_REGEX_RAW, 0);
	return g_strdup(g_strv_length(version) < 2 ? "0" : version[1]);
}

bool
git_tree_instrument(GitTree *git_tree, GError **error)
{
	g_autofree char *top = shipped_path(".");
	g_autoptr(GPtrArray) args =
		strlist_new(ARGV("update-index", "--add", "--"));
	g_autoptr(GPtrArray) modules = patch_queue_module_files();
	g_autoptr(GPtrArray) patches = NULL;
	g_autofree char *major = git_tree_major(git_tree, error);

	if (!major)
		return false;
	if (!(patches = patch_queue_patches(major, NULL)))
		return fail(error,
					"there are no pgdyno patches for the major version of "
					"%.12s",
					git_tree->commit) ||
			   error_hint(error, "leave out --instrument") ||
			   error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_UNBUILDABLE);
	strlist_add(args, strlist_vector(modules));
	return git(git_tree->env, top, strlist_vector(args), NULL, error) &&
		   git_tree_patch(git_tree, strlist_vector(patches), error);
}

char *
git_tree_listing(const GitTree *git_tree, GError **error)
{
	g_autoptr(GRegex) inert =
		g_regex_new("^.*\\t(doc/|(src/test|contrib|src/bin|src/pl)/(.*/"
					")?(sql|expected|specs|t)/.*\\.(sql|out|spec|pl)$|src/test/"
					".*_schedule$|(.*/)?README).*\\n",
					G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autofree char *all = NULL;

	if (!git(git_tree->env, NULL, ARGV("ls-tree", "-r", git_tree->tree), &all,
			 error))
		return NULL;
	return g_regex_replace_literal(inert, all, -1, 0, "", 0, error);
}

static char **
env_with_index(const GitTree *git_tree, const char *index)
{
	return g_environ_setenv(g_strdupv(git_tree->env), "GIT_INDEX_FILE", index,
							TRUE);
}

bool
git_tree_check_out(const GitTree *git_tree, const char *dir, const char *index,
				   GError **error)
{
	g_auto(GStrv) env = env_with_index(git_tree, index);

	return git(env, dir, ARGV("read-tree", "--reset", "-u", git_tree->tree),
			   NULL, error);
}

bool
git_tree_check_in(GitTree *git_tree, const char *dir, const char *index,
				  GError **error)
{
	g_auto(GStrv) env = env_with_index(git_tree, index);
	g_autofree char *tree = NULL;

	return git(env, dir, ARGV("add", "--all", "--force"), NULL, error) &&
		   git(env, dir, ARGV("write-tree"), &tree, error) &&
		   git_tree_reset(git_tree, g_strchomp(tree), error);
}

bool
git_tree_reset(GitTree *git_tree, const char *tree, GError **error)
{
	return git(git_tree->env, NULL, ARGV("read-tree", tree), NULL, error) &&
		   git_tree_save(git_tree, error);
}

char *
git_tree_ask(const GitTree *git_tree, const char *const *args, GError **error)
{
	g_autoptr(GPtrArray) all = strlist_new(ARGV("-c", "core.quotePath=false"));
	char *output = NULL;

	strlist_add(all, args);
	return git(git_tree->env, NULL, strlist_vector(all), &output, error)
			   ? g_strchomp(output)
			   : NULL;
}

char **
git_tree_changes(const GitTree *git_tree, const char *since, GError **error)
{
	g_autofree char *names = git_tree_ask(
		git_tree, ARGV("diff-tree", "-r", "--name-only", since, git_tree->tree),
		error);

	return names ? g_strsplit(names, "\n", -1) : NULL;
}

char *
git_tree_read(const GitTree *git_tree, const char *tree, const char *path,
			  GError **error)
{
	g_autofree char *blob = g_strconcat(tree, ":", path, NULL);

	return git_tree_ask(git_tree, ARGV("cat-file", "blob", blob), error);
}

bool
git_tree_write(GitTree *git_tree, const char *path, const char *text,
			   GError **error)
{
	g_autofree char *blob = NULL;

	return command_run(
			   &(Command){.argv = ARGV("git", "hash-object", "-w", "--stdin"),
						  .dir = "/",
						  .env = git_tree->env,
						  .input = text},
			   &blob, error) &&
		   git(git_tree->env, NULL,
			   ARGV("update-index", "--cacheinfo", "100644", g_strchomp(blob),
					path),
			   NULL, error) &&
		   git_tree_save(git_tree, error);
}
