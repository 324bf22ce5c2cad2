/*
 * changes.c
 *	  The changes that a track has found, by counting and by timing.
 */
#include "track/changes.h"

#include "analysis/records.h"
#include "common/text.h"
#include "workload/metric_table.h"
#include "workload/work_record.h"

typedef struct Collector
{
	const Journal *journal;
	const json_t *definition;
	guint stretch;
	json_t *reverts; /* by the commit that each one reverts */
	json_t *changes; /* by commit and workload */
	json_t *unresolved;
} Collector;

bool
change_is_counted(const json_t *change)
{
	return streq(change_get(change, metric), METRIC(instructions));
}

bool
change_is_regression(const json_t *change)
{
	return streq(verdict_get(change_get(change, timing), verdict), "slower");
}

/* The commits around a lone candidate differ only in documents and tests. */
json_t *
changes_describe_range(const Journal *journal, int before, int last)
{
	int candidates = journal_candidates(journal, before, last);
	json_t *change = json_object();

	while (before + 1 < last && !journal_changes_code(journal, before + 1))
		before++;
	change_put(change, kind, candidates > 1 ? "range" : "step");
	change_put(change, before, journal_id(journal, before));
	change_put(change, first, journal_id(journal, last));
	change_put(change, position, last);
	change_put(change, candidates, candidates);
	json_copy_fields(change, journal->commits->pdata[last],
					 ARGV("subject", "author", "date"));
	return change;
}

static json_t *
find_reverts(const Journal *journal)
{
	json_t *reverts = json_object();

	for (int later = 0; later < (int) journal->commits->len; later++)
	{
		const char *start = commit_get(journal->commits->pdata[later], reverts);

		for (int earlier = 0; start && *start && earlier < later; earlier++)
			if (g_str_has_prefix(journal_id(journal, earlier), start))
				json_put_text(reverts, journal_id(journal, earlier),
							  journal_id(journal, later));
	}
	return reverts;
}

static const Stretch *
stretch_of(const Collector *collector)
{
	return collector->journal->stretches->pdata[collector->stretch];
}

/* An imported journal can have anything where words should be. */
static void
add_words(json_t *command, const json_t *words)
{
	for (size_t i = 0; i < json_array_size(words); i++)
		if (json_is_string(json_array_get(words, i)))
			json_array_append(command, json_array_get(words, i));
}

static json_t *
compare_command(const Collector *collector, const json_t *change,
				const char *metric)
{
	const json_t *workload = json_object_get(
		stretch_workloads(stretch_of(collector)), change_get(change, workload));
	json_t *command = json_pack("[s, s]", "pgdyno", "compare");

	json_append_printf(command, "git:%s", change_get(change, before));
	json_append_printf(command, "git:%s", change_get(change, first));
	add_words(command, json_object_get(workload, "options"));
	add_words(command,
			  json_object_get(collector->definition, "compare_options"));
	if (metric && !streq(metric, METRIC(tps)))
		json_append_printf(command, "--metric=%s", metric);
	return command;
}

static void
put_commands(const Collector *collector, json_t *change)
{
	double margin = json_number_at(change_get(change, timing), "margin");
	json_t *timed = compare_command(
		collector, change, json_text_at(collector->definition, "metric"));
	json_t *own = timed;
	g_autoptr(GString) line = g_string_new(NULL);
	json_t *word;
	size_t i;

	if (margin >= 0)
		json_append_printf(timed, "--margin=%g", margin);
	change_put(change, time_command, timed);
	if (change_is_counted(change))
	{
		g_autoptr(json_t) counted =
			compare_command(collector, change, METRIC(instructions));

		/* A count has no rounds, and refuses options for them. */
		own = command_without(counted, ARGV("--steady", "--explain"),
							  ARGV("--round", "--method", "--driver"));
	}
	else
		json_incref(own);
	change_put(change, reproduce_argv, own);
	json_array_foreach(own, i, word)
	{
		g_autofree char *quoted = text_shell_word(json_string_value(word));

		g_string_append_printf(line, "%s%s", i > 0 ? " " : "", quoted);
	}
	change_put(change, reproduce, line->str);
}

/* Gives the change that is known already, if there is one.  NULL if misplaced.
 */
static json_t *
change_at(const Collector *collector, const char *workload, const char *before,
		  const char *first, const json_t *entry)
{
	const Journal *journal = collector->journal;
	int older = journal_position(journal, before);
	int newer = journal_position(journal, first);
	g_autoptr(json_t) change = NULL;
	g_autofree char *key = NULL;

	if (!workload || older < 0 ||
		journal_candidates(journal, older, newer) == 0)
		return NULL;
	change = changes_describe_range(journal, older, newer);
	key = g_strconcat(change_get(change, before), first, workload, NULL);
	if (json_object_get(collector->changes, key))
		return json_object_get(collector->changes, key);
	change_put(change, workload, workload);
	change_put(change, found, entry_get(entry, taken));
	change_put(change, stretch, collector->stretch);
	change_put(change, reverted_by, json_text_at(collector->reverts, first));
	json_object_set(collector->changes, key, change);
	return change;
}

static void
put_timing(const Collector *collector, json_t *change, const json_t *timing,
		   const json_t *entry)
{
	json_t *own = json_object();

	json_copy_fields(own, timing,
					 ARGV("verdict", "speed_ratio", "low", "high", "rounds",
						  "margin", "error"));
	json_copy_fields(own, entry, ARGV("result"));
	change_put(change, timing, timing ? json_incref(own) : json_null());
	json_decref(own);
	change_put(change, confirmed,
			   timing && streq(verdict_get(timing, verdict),
							   verdict_get(change, verdict)));
	put_commands(collector, change);
}

#define MEASURED_FIELDS                                                        \
	"verdict", "speed_ratio", "low", "high", "value_before", "value_after",    \
		"difference", "rounds"

static void
add_steps(const Collector *collector, const json_t *entry)
{
	const char *before = entry_get(entry, before);
	const char *commit = entry_get(entry, commit);
	const json_t *timed =
		stretch_find(stretch_of(collector), ENTRY_TIMING, before, commit);
	const char *name;
	json_t *step;

	json_object_foreach(entry_get(entry, steps), name, step)
	{
		json_t *change = change_at(collector, name, before, commit, entry);

		if (!change)
			continue;
		json_copy_fields(change, step, ARGV(MEASURED_FIELDS, "counts"));
		change_put(change, metric, METRIC(instructions));
		change_put(change, margin,
				   json_number_at(collector->definition, "margin"));
		put_timing(collector, change,
				   json_object_get(entry_get(timed, timings), name), timed);
	}
}

static void
add_bisected(const Collector *collector, const json_t *entry)
{
	const char *name = entry_get(entry, workload);
	json_t *found;
	size_t i;

	json_array_foreach(entry_get(entry, changes), i, found)
	{
		json_t *change = change_at(collector, name, change_get(found, before),
								   change_get(found, first), entry);

		if (!change || change_get(change, confirmed) ||
			change_is_regression(change))
			continue;
		if (!change_get(change, metric))
		{
			json_copy_fields(change, found, ARGV(MEASURED_FIELDS, "margin"));
			change_put(change, metric,
					   json_text_at(collector->definition, "metric"));
			if (streq(change_get(found, kind), "slide"))
				change_put(change, kind, "slide");
		}
		put_timing(collector, change, found, entry);
	}
	if (!entry_get(entry, is_resolved))
		json_array_append_new(collector->unresolved,
							  json_pack("{s:s, s:s, s:s, s:s?}", "workload",
										name, "before",
										entry_get(entry, before), "first",
										entry_get(entry, commit), "result",
										entry_get(entry, result)));
}

static int
compare_changes(const void *a, const void *b)
{
	const json_t *left = *(json_t *const *) a;
	const json_t *right = *(json_t *const *) b;
	double order = change_get(left, position) - change_get(right, position);

	if (order == 0)
		order =
			verdict_get(left, speed_ratio) - verdict_get(right, speed_ratio);
	return (order > 0) - (order < 0);
}

void
changes_summarise(const Journal *journal, const json_t *definition,
				  json_t *document)
{
	g_autoptr(json_t) reverts = find_reverts(journal);
	g_autoptr(json_t) by_place = json_object();
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	Collector collector = {journal, definition, 0,
						   reverts, by_place,	json_array()};
	json_t *changes = json_array();
	const char *key;
	json_t *change;

	for (; collector.stretch < journal->stretches->len; collector.stretch++)
	{
		const GPtrArray *entries = stretch_of(&collector)->entries;

		for (guint i = 0; i < entries->len; i++)
			add_steps(&collector, entries->pdata[i]);
		for (guint i = 0; i < entries->len; i++)
			if (entry_is(entries->pdata[i], ENTRY_BISECT))
				add_bisected(&collector, entries->pdata[i]);
	}
	json_object_foreach(by_place, key, change)
		g_ptr_array_add(sorted, change);
	g_ptr_array_sort(sorted, compare_changes);
	for (guint i = 0; i < sorted->len; i++)
		json_array_append(changes, sorted->pdata[i]);
	json_put_text(document, "verdict",
				  sorted->len > 0 ? "found"
				  : journal_is_finished(journal) &&
						  json_array_size(collector.unresolved) == 0
					  ? "same"
					  : "inconclusive");
	json_object_set_new(document, "changes", changes);
	json_object_set_new(document, "unresolved", collector.unresolved);
}
