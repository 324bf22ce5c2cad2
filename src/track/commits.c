/*
 * commits.c
 *	  Reading a track's branch from the user's repository.
 */
#include "track/commits.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "source/history.h"
#include "track/tracker.h"

/* PostgreSQL's master gets about 3,000 a year. */
#define MOST_NEW_COMMITS 20000

#define POLL_SECONDS 2.0

/* The branch as it is now.  Each of the objects has commits as its keys. */
typedef struct Listing
{
	const Repository *repository;
	char *tip;
	char *start;
	json_t *times; /* oldest first, and with the start */
	json_t *code;
	json_t *reverts;
} Listing;

static void
listing_clear(Listing *listing)
{
	g_free(listing->tip);
	g_free(listing->start);
	json_decref(listing->times);
	json_decref(listing->code);
	json_decref(listing->reverts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

/* The time of each commit that git lists, by its id */
static json_t *
list_commits(const Listing *listing, const char *const *options,
			 const char *const *paths, GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(
		ARGV("rev-list", "--first-parent", "--reverse", "--timestamp"));
	g_autofree char *output = NULL;
	g_auto(GStrv) lines = NULL;
	json_t *times;

	strlist_add(args, options);
	strlist_add(args, ARGV("--"));
	strlist_add(args, paths);
	if (!(output =
			  repository_ask(listing->repository, strlist_vector(args), error)))
		return NULL;
	lines = g_strsplit(output, "\n", -1);
	times = json_object();
	for (char **line = lines; *line && strchr(*line, ' '); line++)
		json_put_number(times, strchr(*line, ' ') + 1,
						g_ascii_strtod(*line, NULL));
	return times;
}

/*
 * The start is where the line of first parents leaves the ancestors of "since".
 * That is "since" itself, unless it is on another branch or was rewritten.
 */
static bool
read_listing(Listing *listing, const char *since, GError **error)
{
	g_autoptr(json_t) later =
		list_commits(listing, ARGV(listing->tip, "--not", since), NULL, error);
	const char *oldest = json_object_iter_key(json_object_iter(later));

	if (!later)
		return error_hint(error, "if the track's first commit is gone from the "
								 "repository, add --restart");
	listing->start = oldest ? history_parent(listing->repository, oldest)
							: g_strdup(listing->tip);
	if (!listing->start)
		return interrupt_check(error) &&
			   (refuse(error, "the branch and %.12s have no ancestor in common",
					   since) ||
				error_hint(
					error, "%s",
					listing->repository->is_shallow
						? "the clone is shallow: run git fetch --unshallow"
						: "give --since a commit of the branch"));
	return (listing->times = list_commits(
				listing, ARGV("--max-count=1", listing->start), NULL, error)) &&
		   json_object_update(listing->times, later) == 0 &&
		   (listing->code =
				list_commits(listing, ARGV(listing->tip, "--not", since),
							 ARGV(HISTORY_CODE_PATHS), error)) &&
		   (listing->reverts =
				list_commits(listing,
							 ARGV("--regexp-ignore-case", "--grep=revert",
								  listing->tip, "--not", since),
							 NULL, error));
}

static json_t *
describe(const Listing *listing, const char *id)
{
	json_t *commit = repository_describe(listing->repository, id);
	g_autofree char *message =
		json_object_get(listing->reverts, id)
			? repository_ask(
				  listing->repository,
				  ARGV("rev-list", "--max-count=1", "--format=%B", id, "--"),
				  NULL)
			: NULL;
	g_autofree char *reverted = text_capture(
		"This\\s+reverts\\s+commit\\s+([0-9a-f]{7,64})\\b", message);

	commit_put(commit, id, id);
	commit_put(commit, time, json_number_at(listing->times, id));
	commit_put(commit, changes_code,
			   json_object_get(listing->code, id) != NULL);
	if (message)
		commit_put(commit, may_revert, true);
	if (reverted)
		commit_put(commit, reverts, reverted);
	return commit;
}

/* Such as REL_18_2, REL_19_BETA1 or a fork's v2.1 */
static json_t *
release_tags(const Listing *listing, GError **error)
{
	g_autofree char *output = repository_ask(
		listing->repository,
		ARGV("for-each-ref", "--sort=version:refname",
			 "--format=%(objectname)%(*objectname) %(refname:strip=2)",
			 "refs/tags/REL*", "refs/tags/v[0-9]*", "refs/tags/[0-9]*"),
		error);
	g_auto(GStrv) lines = output ? g_strsplit(output, "\n", -1) : NULL;
	size_t length = strlen(listing->tip);
	json_t *tags = output ? json_object() : NULL;

	for (char **line = lines; line && *line; line++)
	{
		char *space = strchr(*line, ' ');

		if (!space || (size_t) (space - *line) < length)
			continue;
		*space = '\0';
		if (json_object_get(listing->times, space - length))
			json_put_text(tags, space - length, space + 1);
	}
	return tags;
}

/* Returns how many of the journal's commits are still on the branch. */
static size_t
count_kept(const Journal *journal, const Listing *listing)
{
	size_t kept = 0;
	const char *id;
	json_t *time;

	json_object_foreach(listing->times, id, time)
	{
		if (journal_position(journal, id) != (int) kept)
			break;
		kept++;
	}
	return kept;
}

static bool
add_new_commits(json_t *entry, const Listing *listing, size_t kept,
				GError **error)
{
	size_t position = 0;
	const char *id;
	json_t *time;

	if (json_object_size(listing->times) - kept > MOST_NEW_COMMITS)
		return refuse(error, "the branch has over %d new commits",
					  MOST_NEW_COMMITS) ||
			   error_hint(error, "give a later commit with --since");
	entry_put(entry, kept, (double) kept);
	entry_put(entry, added, json_array());
	json_object_foreach(listing->times, id, time)
	{
		if (position++ >= kept)
			json_array_append_new(entry_get(entry, added),
								  describe(listing, id));
		if (!interrupt_check(error))
			return false;
	}
	return true;
}

static bool
check_start(const Track *track, const Listing *listing, const char *since,
			GError **error)
{
	if (streq(listing->start, since))
		return true;
	if (json_object_size(listing->times) == 1)
		return refuse(error, "%s has no commit after %s", track->branch,
					  track->since) ||
			   error_hint(error, "give --since an older commit");
	console_note("%s is not on the line of first parents, so the track starts "
				 "at %.12s",
				 track->since, listing->start);
	return true;
}

bool
commits_update(Tracker *tracker, GError **error)
{
	const Track *track = tracker->track;
	const Journal *journal = tracker->journal;
	size_t known = journal->commits->len;
	const char *since =
		known > 0 ? journal_id(journal, 0)
				  : json_text_at(result_get(tracker->result, plan), "since");
	g_auto(Listing) listing = {
		.repository = track->repository,
		.tip = repository_commit(track->repository, track->branch, error)};
	g_autoptr(json_t) entry = entry_new(ENTRY_COMMITS, NULL);
	size_t kept;

	if (!listing.tip || !read_listing(&listing, since, error) ||
		(known == 0 && track->since &&
		 !check_start(track, &listing, since, error)))
		return false;
	kept = count_kept(journal, &listing);
	if (entry_put(entry, tags, release_tags(&listing, error)) != 0 ||
		!add_new_commits(entry, &listing, kept, error))
		return false;
	if (kept < known)
		console_note("%s was rewritten; %zu of its commits are gone",
					 track->branch, known - kept);
	return (kept == known && kept == json_object_size(listing.times) &&
			json_equal(journal->tags, entry_get(entry, tags))) ||
		   tracker_add(tracker, entry, error);
}

bool
commits_await(const Tracker *tracker, GError **error)
{
	const Journal *journal = tracker->journal;
	const Track *track = tracker->track;
	g_autofree char *name = g_strconcat(track->branch, "^{commit}", NULL);

	console_note("waiting for new commits on %s", track->branch);
	while (interrupt_wait(-1, POLL_SECONDS, error))
	{
		g_autofree char *tip = repository_resolve(track->repository, name);

		if (!streq(tip, journal_id(journal, (int) journal->commits->len - 1)))
			return interrupt_check(error);
	}
	return false;
}
