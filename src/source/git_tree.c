/*
 * git_tree.c
 *	  The exact source of a git build: a revision, with any patches.
 *
 * All of it happens in a scratch repository that borrows the user's objects,
 * so nothing is added to theirs.
 */
#include "source/git_tree.h"

#include "common/command.h"
#include "patch/input.h"
#include "source/patch_queue.h"

void
snapshot_free(Snapshot *snapshot)
{
	g_clear_pointer(&snapshot->scratch, scratch_free);
	g_strfreev(snapshot->env);
	g_free(snapshot->commit);
	g_free(snapshot->tree);
	g_free(snapshot);
}

/* "work_tree" may be NULL, and so may "output". */
static bool
git(char **env, const char *work_tree, const char *const *more, char **output,
	GError **error)
{
	g_autoptr(GPtrArray) args = args_new(ARGV("git"));

	if (work_tree)
		args_add(args, ARGV("--work-tree", work_tree));
	args_add(args, more);
	return command_run(&(Command){.argv = args_end(args),
								  .dir = work_tree ? work_tree : "/",
								  .env = env},
					   output, error);
}

bool
snapshot_save(Snapshot *snapshot, GError **error)
{
	g_clear_pointer(&snapshot->tree, g_free);
	return git(snapshot->env, NULL, ARGV("write-tree"), &snapshot->tree,
			   error) &&
		   g_strchomp(snapshot->tree);
}

static bool
borrow_objects(const Snapshot *snapshot, const Repository *repository,
			   GError **error)
{
	g_autofree char *path =
		path_join(snapshot->scratch->dir, "objects/info/alternates");

	return git(snapshot->env, NULL,
			   ARGV("init", "--quiet", "--bare", "--template="), NULL, error) &&
		   file_write(path, repository->objects, 0644, error);
}

/* The user's own git knows all that it is to ignore. */
static bool
add_work_tree(const Snapshot *snapshot, const Repository *repository,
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
		   git(snapshot->env, NULL, ARGV("read-tree", "--empty"), NULL,
			   error) &&
		   command_run(
			   &(Command){.argv = ARGV("git", "--work-tree=.", "update-index",
									   "--add", "--remove", "--stdin"),
						  .dir = repository->work_tree,
						  .env = snapshot->env,
						  .input = files},
			   NULL, error);
}

Snapshot *
snapshot_new(const Repository *repository, const char *revision, GError **error)
{
	g_autoptr(Snapshot) snapshot = g_new0(Snapshot, 1);
	bool is_work_tree = streq(revision, ".");

	if (!(snapshot->commit = repository_commit(
			  repository, is_work_tree ? "HEAD" : revision, error)) ||
		!(snapshot->scratch = scratch_new(error)))
		return NULL;
	snapshot->env = g_environ_unsetenv(command_plain_env(), "HOME");
	snapshot->env =
		g_environ_setenv(snapshot->env, "GIT_CONFIG_NOSYSTEM", "1", TRUE);
	snapshot->env = g_environ_setenv(snapshot->env, "GIT_DIR",
									 snapshot->scratch->dir, TRUE);

	return borrow_objects(snapshot, repository, error) &&
				   (is_work_tree ? add_work_tree(snapshot, repository, error)
								 : git(snapshot->env, NULL,
									   ARGV("read-tree", snapshot->commit),
									   NULL, error)) &&
				   snapshot_save(snapshot, error)
			   ? g_steal_pointer(&snapshot)
			   : NULL;
}

bool
snapshot_patch(Snapshot *snapshot, const char *const *paths, GError **error)
{
	for (; *paths; paths++)
	{
		g_autofree char *diff = intake_read_diff(*paths, error);

		if (diff &&
			command_run(&(Command){.argv = ARGV("git", "apply", "--cached",
												"--whitespace=nowarn"),
								   .dir = "/",
								   .env = snapshot->env,
								   .input = diff},
						NULL, error))
			continue;
		if (!error_is_interrupt(*error))
			g_prefix_error(error, "could not apply \"%s\" to %.12s: ", *paths,
						   snapshot->commit);
		return error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_UNBUILDABLE);
	}
	return snapshot_save(snapshot, error);
}

char *
snapshot_major(const Snapshot *snapshot, GError **error)
{
	g_autofree char *configure = NULL;
	g_auto(GStrv) version = NULL;

	if (!git(snapshot->env, NULL, ARGV("cat-file", "blob", ":configure"),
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
snapshot_instrument(Snapshot *snapshot, GError **error)
{
	g_autofree char *top = shipped_path(".");
	g_autoptr(GPtrArray) args = args_new(ARGV("update-index", "--add", "--"));
	g_autoptr(GPtrArray) modules = fork_module_files();
	g_autoptr(GPtrArray) patches = NULL;
	g_autofree char *major = snapshot_major(snapshot, error);

	if (!major)
		return false;
	if (!(patches = fork_patches(major, NULL)))
		return fail(error,
					"there are no pgdyno patches for the major version of "
					"%.12s" HINT "leave out --instrument",
					snapshot->commit) ||
			   error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_UNBUILDABLE);
	args_add(args, args_end(modules));
	return git(snapshot->env, top, args_end(args), NULL, error) &&
		   snapshot_patch(snapshot, args_end(patches), error);
}

char *
snapshot_listing(const Snapshot *snapshot, GError **error)
{
	g_autoptr(GRegex) inert =
		g_regex_new("^.*\\t(doc/|(src/test|contrib|src/bin|src/pl)/(.*/"
					")?(sql|expected|specs|t)/.*\\.(sql|out|spec|pl)$|src/test/"
					".*_schedule$|(.*/)?README).*\\n",
					G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autofree char *all = NULL;

	if (!git(snapshot->env, NULL, ARGV("ls-tree", "-r", snapshot->tree), &all,
			 error))
		return NULL;
	return g_regex_replace_literal(inert, all, -1, 0, "", 0, error);
}

static char **
env_with_index(const Snapshot *snapshot, const char *index)
{
	return g_environ_setenv(g_strdupv(snapshot->env), "GIT_INDEX_FILE", index,
							TRUE);
}

bool
snapshot_check_out(const Snapshot *snapshot, const char *dir, const char *index,
				   GError **error)
{
	g_auto(GStrv) env = env_with_index(snapshot, index);

	return git(env, dir, ARGV("read-tree", "--reset", "-u", snapshot->tree),
			   NULL, error);
}

bool
snapshot_check_in(Snapshot *snapshot, const char *dir, const char *index,
				  GError **error)
{
	g_auto(GStrv) env = env_with_index(snapshot, index);
	g_autofree char *tree = NULL;

	return git(env, dir, ARGV("add", "--all", "--force"), NULL, error) &&
		   git(env, dir, ARGV("write-tree"), &tree, error) &&
		   snapshot_reset(snapshot, g_strchomp(tree), error);
}

bool
snapshot_reset(Snapshot *snapshot, const char *tree, GError **error)
{
	return git(snapshot->env, NULL, ARGV("read-tree", tree), NULL, error) &&
		   snapshot_save(snapshot, error);
}

char *
snapshot_ask(const Snapshot *snapshot, const char *const *args, GError **error)
{
	g_autoptr(GPtrArray) all = args_new(ARGV("-c", "core.quotePath=false"));
	char *output = NULL;

	args_add(all, args);
	return git(snapshot->env, NULL, args_end(all), &output, error)
			   ? g_strchomp(output)
			   : NULL;
}

char **
snapshot_changes(const Snapshot *snapshot, const char *since, GError **error)
{
	g_autofree char *names = snapshot_ask(
		snapshot, ARGV("diff-tree", "-r", "--name-only", since, snapshot->tree),
		error);

	return names ? g_strsplit(names, "\n", -1) : NULL;
}
