/*
 * repository.c
 *	  The user's git repository, which we only ever read.
 */
#include "source/repository.h"

#include "common/command.h"
#include "common/interrupt.h"
#include "common/json.h"

void
repository_free(Repository *repository)
{
	g_free(repository->dir);
	g_free(repository->objects);
	g_free(repository->work_tree);
	g_free(repository);
}

char *
repository_ask(const Repository *repository, const char *const *args,
			   GError **error)
{
	g_autoptr(GPtrArray) all =
		args_new(ARGV("git", "--no-optional-locks", "-C", repository->dir));
	g_auto(GStrv) env =
		g_environ_setenv(command_plain_env(), "GIT_NO_LAZY_FETCH", "1", TRUE);
	char *output = NULL;

	args_add(all, args);
	if (!command_run(&(Command){.argv = args_end(all), .env = env}, &output,
					 error))
		return NULL;
	return g_strchomp(output);
}

Repository *
repository_open(const char *dir, GError **error)
{
	g_autoptr(Repository) repository = g_new0(Repository, 1);
	g_autoptr(GError) problem = NULL;
	g_autofree char *objects = NULL;
	g_autofree char *promisor = NULL;

	repository->dir = g_canonicalize_filename(dir ? dir : ".", NULL);
	if (!command_require("git", "git", error))
		return NULL;
	if (!(objects = repository_ask(repository,
								   ARGV("rev-parse", "--git-path", "objects"),
								   &problem)))
	{
		if (interrupt_check(error))
			refuse(error,
				   "\"%s\" is not in a git repository" DETAIL "%s" HINT
				   "go to a clone, or name one with --repo",
				   repository->dir,
				   strchr(problem->message, '\n')
					   ? strchr(problem->message, '\n') + strlen(DETAIL)
					   : problem->message);
		return NULL;
	}
	if ((promisor = repository_ask(
			 repository,
			 ARGV("config", "--get-regexp", "^remote\\..*\\.promisor$", "true"),
			 NULL)))
	{
		refuse(error,
			   "\"%s\" is a partial clone, and lacks the files of older "
			   "commits" HINT "use a full clone",
			   repository->dir);
		return NULL;
	}
	repository->objects = g_canonicalize_filename(objects, repository->dir);
	repository->work_tree =
		repository_ask(repository, ARGV("rev-parse", "--show-toplevel"), NULL);
	return g_steal_pointer(&repository);
}

char *
repository_resolve(const Repository *repository, const char *name)
{
	return repository_ask(
		repository,
		ARGV("rev-parse", "--verify", "--quiet", "--end-of-options", name),
		NULL);
}

bool
repository_is_shallow(const Repository *repository)
{
	g_autofree char *said = repository_ask(
		repository, ARGV("rev-parse", "--is-shallow-repository"), NULL);

	return streq(said, "true");
}

char *
repository_commit(const Repository *repository, const char *revision,
				  GError **error)
{
	g_autofree char *object = repository_resolve(repository, revision);
	g_autofree char *peeled =
		g_strconcat(object ? object : "", "^{commit}", NULL);
	g_autofree char *commit =
		object ? repository_resolve(repository, peeled) : NULL;
	const char *project = repository->is_linux ? "Linux" : "PostgreSQL";
	const char *file =
		repository->is_linux ? "init/main.c" : "src/include/postgres.h";
	g_autofree char *landmark = g_strconcat(commit, ":", file, NULL);
	g_autofree char *found =
		commit ? repository_resolve(repository, landmark) : NULL;

	if (found || !interrupt_check(error))
		return found ? g_steal_pointer(&commit) : NULL;
	if (commit)
	{
		refuse(error,
			   "\"%s\" is not %s: %s has no %s" HINT
			   "name a clone of %s with --repo",
			   repository->dir, project, revision, file, project);
		return NULL;
	}
	refuse(error, "there is no commit \"%s\" in \"%s\"" HINT "%s", revision,
		   repository->dir,
		   repository_is_shallow(repository)
			   ? "the clone is shallow: run git fetch --unshallow"
			   : "check its name, or fetch it");
	return NULL;
}

json_t *
repository_describe(const Repository *repository, const char *commit)
{
	g_autofree char *said =
		repository_ask(repository,
					   ARGV("rev-list", "--max-count=1", "--encoding=UTF-8",
							"--format=%an%n%as%n%s", commit, "--"),
					   NULL);
	g_auto(GStrv) lines = g_strsplit(said ? said : "", "\n", 4);
	json_t *facts = json_object();

	if (g_strv_length(lines) >= 3)
	{
		json_put_text(facts, "subject", lines[3] ? lines[3] : "");
		json_put_text(facts, "author", lines[1]);
		json_put_text(facts, "date", lines[2]);
	}
	return facts;
}
