/*
 * history.c
 *	  Lists of commits to bisect.
 */
#include "source/history.h"

#include "common/interrupt.h"
#include "source/shallow_clone.h"

static char *
nth_parent(const Repository *repository, const char *commit, int number)
{
	g_autofree char *name = g_strdup_printf("%s^%d", commit, number);

	return repository_resolve(repository, name);
}

char *
history_parent(const Repository *repository, const char *commit)
{
	return nth_parent(repository, commit, 1);
}

static void
add_once(GPtrArray *commits, const char *commit)
{
	if (*commit &&
		(commits->len == 0 || !streq(commits->pdata[commits->len - 1], commit)))
		g_ptr_array_add(commits, g_strdup(commit));
}

/* Adds what comes after "base", up to and including "tip". */
static bool
add_commits(GPtrArray *commits, const Repository *repository, const char *base,
			const char *tip, char **paths, GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(ARGV(
		"rev-list", "--first-parent", "--reverse", tip, "--not", base, "--"));
	g_autofree char *output = NULL;
	g_auto(GStrv) listed = NULL;

	strlist_add(args, *paths ? (const char *const *) paths
					  : repository->project == PROJECT_EXTENSION ? ARGV(".")
					  : repository->project == PROJECT_LINUX
						  ? ARGV(":/", ":(top,exclude)Documentation",
								 ":(top,exclude)tools/testing")
						  : ARGV(HISTORY_CODE_PATHS));
	if (!(output = repository_ask(repository, strlist_vector(args), error)))
		return false;
	if (*paths && !*output)
		return refuse(error, "no commit between the ends changes \"%s\"%s",
					  *paths, paths[1] ? " or the other paths" : "") ||
			   error_hint(error, "paths start from \"%s\"", repository->dir);
	listed = g_strsplit(output, "\n", -1);
	for (char **commit = listed; *commit; commit++)
		add_once(commits, *commit);
	add_once(commits, tip);
	return true;
}

static bool
check_related(const char *good, const char *bad, bool related, GError **error)
{
	if (!interrupt_check(error))
		return false;
	return related ||
		   refuse(error,
				  "the ends are unrelated: %.12s and %.12s have no ancestor in "
				  "common",
				  good, bad) ||
		   error_hint(error, "to compare just these two, use pgdyno compare");
}

GPtrArray *
history_commits(const Repository *repository, const char *good, const char *bad,
				char **paths, GError **error)
{
	g_autofree char *base = NULL;
	g_autoptr(GPtrArray) commits = strlist_new(ARGV(good));

	if (!shallow_clone_connect(repository, good, bad, error))
		return NULL;
	base = repository_ask(repository, ARGV("merge-base", good, bad), NULL);
	if (!check_related(good, bad, base != NULL, error) || !base)
		return NULL;
	if (streq(base, bad))
	{
		refuse(error, "--bad must be newer than --good");
		error_hint(error, "a speed-up is found in the same way: give the older "
						  "commit as --good");
		return NULL;
	}

	/* If "good" is on another branch, the list goes through the merge base. */
	add_once(commits, base);
	return add_commits(commits, repository, base, bad, paths, error)
			   ? g_steal_pointer(&commits)
			   : NULL;
}

GPtrArray *
history_merged(const Repository *repository, const char *commit, char **paths)
{
	g_autofree char *first = nth_parent(repository, commit, 1);
	g_autofree char *second = nth_parent(repository, commit, 2);
	g_autofree char *base =
		second ? repository_ask(repository, ARGV("merge-base", first, second),
								NULL)
			   : NULL;
	g_autoptr(GPtrArray) commits = strlist_new(ARGV(base));

	return base && add_commits(commits, repository, base, second, paths, NULL)
			   ? g_steal_pointer(&commits)
			   : NULL;
}
