/*
 * shallow_clone.c
 *	  Fetching the commits that a shallow clone lacks.
 *
 * The user chose a small clone, so it is deepened in growing steps and only as
 * far as is needed.  No branch moves; a tag that the user named is created.
 */
#include "source/shallow_clone.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/text.h"

#define FIRST_DEPTH 64
#define DEPTH_FACTOR 4

/* "origin", or else the first; NULL if there is none */
static char *
choose_remote(const Repository *repository)
{
	g_autofree char *remotes = repository_ask(repository, ARGV("remote"), NULL);

	return text_capture(text_matches("(?m)^origin$", remotes) ? "(?m)^(origin)$"
															  : "^(.+)",
						remotes);
}

static bool
fetch(const Repository *repository, const char *depth,
	  const char *const *wanted, GError **error)
{
	g_autofree char *remote = choose_remote(repository);
	g_autoptr(GPtrArray) args =
		strlist_new(ARGV(depth, "--refmap=", "--", remote));

	strlist_add(args, wanted);
	if (remote ? repository_fetch(repository, strlist_vector(args), NULL, error)
			   : fail(error, "it has no remote"))
		return true;
	if (!error_is_interrupt(*error))
		g_prefix_error(error, "could not fetch into the shallow clone \"%s\": ",
					   repository->dir);
	return error_hint(error,
					  "run git fetch --unshallow --tags yourself, or use "
					  "a full clone");
}

/* Where the history of "tip" seems to start, if that is not behind "base" */
static char *
find_roots(const Repository *repository, const char *tip, const char *base)
{
	return repository_ask(
		repository,
		base ? ARGV("rev-list", "--max-parents=0", tip, "--not", base, "--")
			 : ARGV("rev-list", "--max-parents=0", tip, "--"),
		NULL);
}

/* Sets *is_deeper unless the remote has no more. */
static bool
deepen(const Repository *repository, const char *tip, int depth,
	   bool *is_deeper, GError **error)
{
	g_autofree char *before = find_roots(repository, tip, NULL);
	g_auto(GStrv) roots = text_capture_all("(\\w+)", before);
	g_autofree char *option = g_strdup_printf("--deepen=%d", depth);
	g_autofree char *after = NULL;

	if (!fetch(repository, option, (const char *const *) roots, error))
		return false;
	*is_deeper |= !streq(before, after = find_roots(repository, tip, NULL));
	return true;
}

static bool
is_known(const Repository *repository, const char *revision)
{
	g_autofree char *peeled = g_strconcat(revision, "^{commit}", NULL);
	g_autofree char *id = repository_resolve(repository, peeled);

	return id != NULL;
}

/* A name that the remote lacks too is left for the caller to refuse. */
static bool
fetch_revision(const Repository *repository, const char *revision,
			   GError **error)
{
	g_autofree char *name =
		text_capture("^(\\w[\\w./-]*)(?:[~^]\\d*)*\\z", revision);
	g_autoptr(GError) problem = NULL;
	bool is_deeper = true;

	if (!name)
		return true;
	console_note("the shallow clone lacks %s; trying to fetch it", revision);
	if (!is_known(repository, name) &&
		!fetch(repository, "--depth=1",
			   text_matches("^[0-9a-f]{40}$", name) ? ARGV(name)
													: ARGV("tag", name),
			   &problem))
	{
		if (!error_is_interrupt(problem))
			console_warn_error(problem);
		return interrupt_check(error);
	}
	for (int depth = FIRST_DEPTH; is_deeper && !is_known(repository, revision);
		 depth *= DEPTH_FACTOR)
	{
		is_deeper = false;
		if (!deepen(repository, name, depth, &is_deeper, error))
			return false;
	}
	return true;
}

char *
shallow_clone_commit(const Repository *repository, const char *revision,
					 GError **error)
{
	return !repository->is_shallow || is_known(repository, revision) ||
				   fetch_revision(repository, revision, error)
			   ? repository_commit(repository, revision, error)
			   : NULL;
}

static bool
is_connected(const Repository *repository, const char *good, const char *bad)
{
	g_autofree char *roots = find_roots(repository, bad, good);

	return streq(roots, "");
}

bool
shallow_clone_connect(const Repository *repository, const char *good,
					  const char *bad, GError **error)
{
	bool is_deeper = repository->is_shallow;
	g_autofree char *shallow = NULL;

	for (int depth = FIRST_DEPTH;
		 is_deeper && !is_connected(repository, good, bad);
		 depth *= DEPTH_FACTOR)
	{
		console_note(
			"the shallow clone lacks commits between the ends; fetching "
			"up to %d more behind each",
			depth);
		is_deeper = false;
		if (!deepen(repository, bad, depth, &is_deeper, error) ||
			(!is_connected(repository, good, bad) &&
			 !deepen(repository, good, depth, &is_deeper, error)))
			return false;
	}

	/* Its history would seem to start in the middle of the range. */
	if (!repository->is_shallow || is_connected(repository, good, bad) ||
		!streq(
			shallow = repository_ask(
				repository, ARGV("rev-parse", "--is-shallow-repository"), NULL),
			"true"))
		return interrupt_check(error);
	return refuse(error,
				  "\"%s\" is a shallow clone, and its remote has no commits "
				  "that connect the ends",
				  repository->dir) ||
		   error_hint(error, "check the ends, or use a full clone");
}
