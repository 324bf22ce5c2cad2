/*
 * partial_clone.c
 *	  Fetching the files that a partial clone lacks.
 *
 * git would fetch them as it needs them, but in silence, and not for a scratch
 * repository that only borrows the clone's objects.
 */
#include "source/partial_clone.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/text.h"

static char **
missing_objects(const Repository *repository, const char *commit,
				GError **error)
{
	g_autofree char *output =
		repository_ask(repository,
					   ARGV("rev-list", "--objects", "--no-walk",
							"--missing=print", "--quiet", commit, "--"),
					   error);

	return output ? text_capture_all("(?m)^\\?(\\w+)$", output) : NULL;
}

static bool
fetch_objects(const Repository *repository, char **ids, GError **error)
{
	g_autofree char *input = g_strjoinv("\n", ids);

	return repository_fetch(
		repository,
		ARGV("--filter=blob:none", "--stdin", "--", repository->promisor),
		input, error);
}

bool
partial_clone_fetch(const Repository *repository, const char *commit,
					GError **error)
{
	g_auto(GStrv) ids = NULL;
	g_autoptr(GError) problem = NULL;

	if (!repository->promisor)
		return true;
	if (!(ids = missing_objects(repository, commit, error)) || !*ids)
		return ids != NULL;
	console_note("fetching the files of %.12s that the partial clone lacks, %u "
				 "in all, from %s",
				 commit, g_strv_length(ids), repository->promisor);
	return fetch_objects(repository, ids, &problem) ||
		   (interrupt_check(error) &&
			(fail(error,
				  "could not fetch the files of %.12s into the partial clone "
				  "\"%s\"",
				  commit, repository->dir) ||
			 error_detail(error, "%s", error_cause(problem)) ||
			 error_hint(error,
						"make \"git fetch %s\" work without a prompt, or use a "
						"full clone",
						repository->promisor)));
}
