/*
 * backlog.c
 *	  Spreading a track's new commits over the jobs of a Slurm array.
 *
 * Each job is a whole track of one part of the branch, and its journal becomes
 * a stretch of ours.  Counts are never compared across stretches, so the nodes
 * need not be alike.
 */
#include "track/backlog.h"

#include "remote/slurm_commands.h"
#include "track/tracker.h"

/* Each job builds from clean and counts a base, which a few would not repay. */
#define FEWEST_PER_JOB 25
#define MOST_JOBS 32

static json_t *
command_for(const Tracker *tracker, int first, int last)
{
	json_t *words = json_deep_copy(tracker->track->job_words);

	json_append_printf(words, "--since=%s",
					   journal_id(tracker->journal, first));
	json_append_printf(words, "--branch=%s",
					   journal_id(tracker->journal, last));
	json_append_printf(words, "--once");
	return words;
}

/* A job starts on the commit at which the one before it ends. */
static json_t *
plan_jobs(const Tracker *tracker)
{
	const Journal *journal = tracker->journal;
	int first = journal_settled(journal);
	int tip = (int) journal->commits->len - 1;
	int commits = journal_candidates(journal, first, tip);
	int jobs = CLAMP(commits / FEWEST_PER_JOB, 1, MOST_JOBS);
	json_t *commands = json_array();

	for (int position = first + 1, seen = 0, job = 1; job < jobs; position++)
	{
		seen += journal_changes_code(journal, position);
		if (seen < job * commits / jobs)
			continue;
		json_array_append_new(commands, command_for(tracker, first, position));
		first = position;
		job++;
	}
	json_array_append_new(commands, command_for(tracker, first, tip));
	return commands;
}

/* The results of its timings were in the job's own store, and are gone. */
static void
take_entries(json_t *entries, const json_t *result)
{
	json_t *entry;
	size_t i;

	json_array_foreach(result_get(result, cells), i, entry)
	{
		json_object_del(entry, "result");
		json_object_del(entry, "samples");
		json_object_del(entry, "evidence");
		if (!entry_is(entry, ENTRY_COMMITS))
			json_array_append(entries, entry);
	}
}

/* Jobs are taken up again only if the track has not moved on without them. */
static char *
name_of_jobs(const Tracker *tracker)
{
	const json_t *entries = result_get(tracker->result, cells);
	size_t measured = json_array_size(entries);

	while (measured > 0 &&
		   entry_is(json_array_get(entries, measured - 1), ENTRY_COMMITS))
		measured--;
	return g_strdup_printf("pgdyno-%s-%zu", tracker->id, measured);
}

bool
backlog_spread(Tracker *tracker, GError **error)
{
	/* Jobs from an earlier command may end before the tip. */
	while (!journal_is_finished(tracker->journal))
	{
		g_autofree char *name = name_of_jobs(tracker);
		g_autoptr(json_t) commands = plan_jobs(tracker);
		g_autoptr(json_t) results =
			slurm_commands_run(name, commands, tracker->track->where, error);
		g_autoptr(json_t) entries = json_array();

		if (json_array_size(results) == 0)
			return results != NULL;
		for (size_t i = 0; i < json_array_size(results); i++)
			take_entries(entries, json_array_get(results, i));
		if (!tracker_add_all(tracker, entries, error) ||
			!slurm_commands_remove(name, error))
			return false;
	}
	return true;
}
