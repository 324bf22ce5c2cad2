/*
 * repository.c
 *	  The user's git repository, which is only read, or fetched into.
 */
#include "source/repository.h"

#include "common/command.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"

/*
 * What tells git where to look for a repository, and whose it may trust: under
 * sudo the caller's own, and else those that safe.directory names.
 */
#define GIT_VARIABLES                                                          \
	"^(SUDO_UID|XDG_CONFIG_HOME|GIT_CEILING_DIRECTORIES|"                      \
	"GIT_DISCOVERY_ACROSS_FILESYSTEM|"                                         \
	"GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\\d+|VALUE_\\d+))$"

#define POSTGRES_HEADER "src/include/postgres.h"

void
repository_free(Repository *repository)
{
	g_free(repository->dir);
	g_free(repository->objects);
	g_free(repository->work_tree);
	g_free(repository->promisor);
	g_free(repository);
}

static char **
git_env(void)
{
	g_auto(GStrv) names = g_listenv();
	char **env =
		g_environ_setenv(command_plain_env(), "GIT_NO_LAZY_FETCH", "1", TRUE);

	for (char **name = names; *name; name++)
		if (g_regex_match_simple(GIT_VARIABLES, *name, G_REGEX_RAW, 0))
			env = g_environ_setenv(env, *name, g_getenv(*name), TRUE);
	return env;
}

char *
repository_ask(const Repository *repository, const char *const *args,
			   GError **error)
{
	g_autoptr(GPtrArray) all =
		strlist_new(ARGV("git", "--no-optional-locks", "-C", repository->dir));
	g_auto(GStrv) env = git_env();
	char *output = NULL;

	strlist_add(all, args);
	if (!command_run(&(Command){.argv = strlist_vector(all), .env = env},
					 &output, error))
		return NULL;
	return g_strchomp(output);
}

/*
 * It gets the user's whole environment, which may name an agent or a proxy.
 * Objects that are asked for by id need no negotiation.
 */
bool
repository_fetch(const Repository *repository, const char *const *args,
				 const char *input, GError **error)
{
	g_autoptr(GPtrArray) all = strlist_new(ARGV("git", "-C", repository->dir));
	g_auto(GStrv) env = g_environ_unsetenv(g_get_environ(), "GIT_DIR");

	if (input)
		strlist_add(all, ARGV("-c", "fetch.negotiationAlgorithm=noop"));
	strlist_add(all,
				ARGV("fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
					 "--no-auto-gc", "--recurse-submodules=no"));
	strlist_add(all, args);
	env = g_environ_setenv(env, "GIT_TERMINAL_PROMPT", "0", TRUE);
	return command_run(
		&(Command){.argv = strlist_vector(all), .env = env, .input = input},
		NULL, error);
}

static bool
refuse_unreadable(const Repository *repository, const GError *problem,
				  GError **error)
{
	return interrupt_check(error) &&
		   (refuse(error, "git cannot read the repository at \"%s\"",
				   repository->dir) ||
			error_detail(error, "%s", error_cause(problem)) ||
			error_hint(
				error,
				"fix the repository, or name another clone with --repo"));
}

/* Listing the commits to bisect takes the directories of every one of them. */
static bool
find_promisor(Repository *repository, GError **error)
{
	g_autofree char *settings =
		repository_ask(repository,
					   ARGV("config", "--get-regexp",
							"^remote\\..*\\.(promisor|partialclonefilter)$"),
					   NULL);

	repository->promisor =
		text_capture("(?m)^remote\\.(.*)\\.promisor true$", settings);
	return !text_matches("partialclonefilter .*\\btree:", settings) ||
		   refuse(error,
				  "\"%s\" is a partial clone that lacks the directories of "
				  "older commits",
				  repository->dir) ||
		   error_hint(error,
					  "use a full clone, or one made with --filter=blob:none");
}

Repository *
repository_open(const char *dir, GError **error)
{
	bool is_absent;

	return repository_find(dir, &is_absent, error);
}

Repository *
repository_find(const char *dir, bool *is_absent, GError **error)
{
	g_autoptr(Repository) repository = g_new0(Repository, 1);
	g_autoptr(GError) problem = NULL;
	g_autofree char *objects = NULL;
	g_autofree char *shallow = NULL;

	*is_absent = false;
	repository->dir = g_canonicalize_filename(dir ? dir : ".", NULL);
	if (!command_require("git", "git", error))
		return NULL;
	if (!(objects = repository_ask(repository,
								   ARGV("rev-parse", "--git-path", "objects"),
								   &problem)))
	{
		/* Without "or any", git means that a linked repository has gone. */
		*is_absent = error_matches(problem, "not a git repository \\(or any");
		if (*is_absent)
		{
			refuse(error, "\"%s\" is not in a git repository", repository->dir);
			error_detail(error, "%s", error_cause(problem));
			error_hint(error, "go to a clone, or name one with --repo");
		}
		else
			refuse_unreadable(repository, problem, error);
		return NULL;
	}
	if (!find_promisor(repository, error))
		return NULL;
	repository->objects = g_canonicalize_filename(objects, repository->dir);
	repository->work_tree =
		repository_ask(repository, ARGV("rev-parse", "--show-toplevel"), NULL);
	shallow = repository_ask(
		repository, ARGV("rev-parse", "--is-shallow-repository"), NULL);
	repository->is_shallow = streq(shallow, "true");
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

char *
repository_commit(const Repository *repository, const char *revision,
				  GError **error)
{
	g_autofree char *object = repository_resolve(repository, revision);
	g_autofree char *peeled =
		g_strconcat(object ? object : "", "^{commit}", NULL);
	g_autofree char *commit =
		object ? repository_resolve(repository, peeled) : NULL;
	static const char *const projects[][2] = {
		[PROJECT_POSTGRESQL] = {"PostgreSQL", POSTGRES_HEADER},
		[PROJECT_LINUX] = {"Linux", "init/main.c"},
		[PROJECT_EXTENSION] = {"an extension", "./Makefile"}};
	const char *project = projects[repository->project][0];
	const char *file = projects[repository->project][1];
	g_autofree char *known_file = g_strconcat(commit, ":", file, NULL);
	g_autofree char *found =
		commit ? repository_resolve(repository, known_file) : NULL;

	if (found || !interrupt_check(error))
		return found ? g_steal_pointer(&commit) : NULL;
	if (commit)
	{
		refuse(error, "\"%s\" is not %s: %s has no %s", repository->dir,
			   project, revision, file);
		if (repository->project != PROJECT_EXTENSION)
			error_hint(error, "name a clone of %s with --repo", project);
		return NULL;
	}
	refuse(error, "there is no commit \"%s\" in \"%s\"", revision,
		   repository->dir);
	error_hint(error, "%s",
			   repository->is_shallow
				   ? "the clone is shallow: run git fetch --unshallow --tags"
				   : "check its name, or fetch it");
	return NULL;
}

bool
repository_seek(const Repository *repository, const char *name, char **commit,
				GError **error)
{
	g_autoptr(GError) problem = NULL;
	g_autofree char *id = repository_ask(
		repository,
		ARGV("rev-parse", "--verify", "--quiet", "--end-of-options", name),
		&problem);
	g_autofree char *known_file =
		id ? repository_ask(
				 repository,
				 ARGV("ls-tree", "--full-tree", id, "--", POSTGRES_HEADER),
				 &problem)
		   : NULL;

	*commit = known_file && *known_file ? g_steal_pointer(&id) : NULL;

	/*
	 * For a name that is merely unknown, git exits with 1 and prints nothing.
	 */
	return !problem ||
		   (error_fields(problem)->exit_status == 1 &&
			error_fields(problem)->details->len == 0) ||
		   refuse_unreadable(repository, problem, error);
}

json_t *
repository_describe(const Repository *repository, const char *commit)
{
	g_autofree char *output =
		repository_ask(repository,
					   ARGV("rev-list", "--max-count=1", "--encoding=UTF-8",
							"--format=%an%n%as%n%s", commit, "--"),
					   NULL);
	g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", 4);
	json_t *facts = json_object();

	if (g_strv_length(lines) >= 3)
	{
		json_put_text(facts, "subject", lines[3] ? lines[3] : "");
		json_put_text(facts, "author", lines[1]);
		json_put_text(facts, "date", lines[2]);
	}
	return facts;
}
