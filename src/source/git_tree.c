/*
 * git_tree.c
 *	  The exact source of a git build: a revision, with any patches.
 *
 * All of it happens in a scratch repository that borrows the user's objects,
 * so nothing is added to theirs.
 */
#include "source/git_tree.h"

#include "common/command.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "patch/unpack.h"
#include "source/partial_clone.h"
#include "source/shallow_clone.h"

static void
git_tree_clear(void *arg)
{
	GitTree *git_tree = arg;

	g_clear_pointer(&git_tree->scratch, scratch_free);
	g_strfreev(git_tree->env);
	g_free(git_tree->commit);
	g_free(git_tree->tree);
	g_free(git_tree->name);
	json_decref(git_tree->misfits);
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

/*
 * The paths at which the work tree may differ from the commit.  The user's own
 * git knows what it is to ignore, and its index spares us reading every file.
 */
static char *
list_edits(const Repository *repository, const char *commit, GError **error)
{
	const char *top = repository->work_tree;
	g_autofree char *changed = repository_ask(
		repository, ARGV("-C", top, "diff-index", "--name-only", commit, "--"),
		error);
	g_autofree char *tagged =
		changed ? repository_ask(repository,
								 ARGV("-C", top, "ls-files", "-v", "--cached",
									  "--others", "--exclude-standard"),
								 error)
				: NULL;

	/* Any tag but H is a new file, or one that git was told not to look at. */
	g_auto(GStrv) others = text_capture_all("(?m)^[^H] (.*\n?)", tagged);
	g_autofree char *joined = g_strjoinv("", others);

	return tagged ? g_strconcat(changed, *changed ? "\n" : "", joined, NULL)
				  : NULL;
}

static bool
add_work_tree(const GitTree *git_tree, const Repository *repository,
			  GError **error)
{
	g_autofree char *files = NULL;

	if (!repository->work_tree)
		return refuse(error, "\"%s\" has no work tree for git:. to build",
					  repository->dir);
	files = list_edits(repository, git_tree->commit, error);
	return files && command_run(&(Command){.argv = ARGV("git", "--work-tree=.",
														"update-index", "--add",
														"--remove", "--replace",
														"--stdin"),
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

	git_tree->misfits = json_object();
	if (!(git_tree->commit = shallow_clone_commit(
			  repository, is_work_tree ? "HEAD" : revision, error)) ||
		!partial_clone_fetch(repository, git_tree->commit, error) ||
		!(git_tree->scratch = scratch_new(error)))
		return NULL;
	git_tree->env = g_environ_unsetenv(command_plain_env(), "HOME");
	git_tree->env =
		g_environ_setenv(git_tree->env, "GIT_CONFIG_NOSYSTEM", "1", TRUE);
	git_tree->env = g_environ_setenv(git_tree->env, "GIT_DIR",
									 git_tree->scratch->dir, TRUE);
	git_tree->name = is_work_tree ? g_strdup("the work tree")
								  : text_short_id(git_tree->commit);

	return borrow_objects(git_tree, repository, error) &&
				   git(git_tree->env, NULL, ARGV("read-tree", git_tree->commit),
					   NULL, error) &&
				   (!is_work_tree ||
					add_work_tree(git_tree, repository, error)) &&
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
		if (error && !error_is_interrupt(*error))
			g_prefix_error(error, "could not apply \"%s\" to %s: ", *paths,
						   git_tree->name);
		return error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_UNBUILDABLE);
	}
	return git_tree_save(git_tree, error);
}

bool
git_tree_has(const GitTree *git_tree, const char *path)
{
	g_autofree char *blob = g_strconcat(git_tree->tree, ":", path, NULL);

	return git(git_tree->env, NULL, ARGV("cat-file", "-e", blob), NULL, NULL);
}

char *
git_tree_version(const GitTree *git_tree)
{
	g_autofree char *configure =
		git_tree_read(git_tree, git_tree->tree, "configure", NULL);
	g_autofree char *meson = configure ? NULL
									   : git_tree_read(git_tree, git_tree->tree,
													   "meson.build", NULL);

	return configure ? text_capture("(?m)^PACKAGE_VERSION='(.*)'", configure)
					 : text_capture("\\bversion *: *'(.*?)'", meson);
}

bool
git_tree_add(GitTree *git_tree, const char *dir, const char *const *paths,
			 GError **error)
{
	g_autoptr(GPtrArray) args =
		strlist_new(ARGV("update-index", "--add", "--"));

	strlist_add(args, paths);
	return git(git_tree->env, dir, strlist_vector(args), NULL, error) &&
		   git_tree_save(git_tree, error);
}

char *
git_tree_listing(const GitTree *git_tree, GError **error)
{
	g_autoptr(GRegex) inert = g_regex_new(
		"^.*\\t" INERT_PATH ".*\\n", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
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
git_tree_clean(const GitTree *git_tree, const char *dir, const char *index,
			   const char *subdir, GError **error)
{
	g_auto(GStrv) env = env_with_index(git_tree, index);

	return git(env, dir,
			   ARGV("--literal-pathspecs", "clean", "-dfqx", "--", subdir),
			   NULL, error);
}

bool
git_tree_remove_generated(const GitTree *git_tree, const char *dir,
						  const char *index, GError **error)
{
	g_auto(GStrv) env = env_with_index(git_tree, index);
	g_autofree char *ignored = NULL;
	g_auto(GStrv) names = NULL;
	g_autoptr(GPtrArray) args =
		strlist_new(ARGV("update-index", "--skip-worktree", "--"));

	if (!git(env, dir,
			 ARGV("ls-files", "-t", "--cached", "--ignored",
				  "--exclude-per-directory=.gitignore", "src", "contrib"),
			 &ignored, error))
		return false;
	names = text_capture_all("(?m)^H ([^\"].*)", ignored);
	for (char **name = names; *name; name++)
	{
		g_autofree char *path = path_join(dir, *name);

		if (!tree_remove(path, error))
			return false;
	}
	strlist_add(args, (const char *const *) names);
	return !*names || git(env, dir, strlist_vector(args), NULL, error);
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
			   ARGV("update-index", "--add", "--cacheinfo", "100644",
					g_strchomp(blob), path),
			   NULL, error) &&
		   git_tree_save(git_tree, error);
}
