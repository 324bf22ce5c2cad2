/*
 * summary.c
 *	  A stored track, as a document.
 */
#include "track/summary.h"

#include <math.h>

#include "common/text.h"
#include "store/records.h"
#include "track/changes.h"
#include "track/gaps.h"

#define FOR_EACH_STRETCH(journal, i, stretch)                                  \
	for ((i) = 0; (i) < (journal)->stretches->len &&                           \
				  ((stretch) = (journal)->stretches->pdata[i]);                \
		 (i)++)

static json_t *
new_history(const Journal *journal)
{
	json_t *history = json_array();

	for (int position = 0; position < (int) journal->commits->len; position++)
	{
		json_t *commit = json_object();

		json_copy_fields(
			commit, journal->commits->pdata[position],
			ARGV("id", "subject", "author", "date", "time", "changes_code"));
		json_object_set(
			commit, "tag",
			json_object_get(journal->tags, journal_id(journal, position)));
		json_put_flag(commit, "examined", false);
		for (const char *const *key =
				 ARGV("counted", "skipped", "timed", "seconds");
			 *key; key++)
			json_put_number(commit, *key, 0);
		json_array_append_new(history, commit);
	}
	return history;
}

static void
add_entry(json_t *commit, const json_t *entry)
{
	json_add_number(commit, "seconds", fmax(entry_get(entry, seconds), 0));
	if (entry_is(entry, ENTRY_BROKEN))
		json_put_text(commit, "error", entry_get(entry, error));
	if (entry_is(entry, ENTRY_LEVEL))
		json_put_number(commit, "timed",
						(double) json_object_size(entry_get(entry, timings)));
	if (entry_get(entry, skipped) > 0)
	{
		json_put_number(commit, "skipped", entry_get(entry, skipped));
		json_put_text(commit, "skipped_against", entry_get(entry, reference));
	}
}

/* A commit that ends one stretch and begins the next shows as in the first. */
static void
add_stretch_to_history(json_t *history, const Journal *journal,
					   const Stretch *stretch)
{
	g_autofree int *counted = g_new0(int, stretch->last + 1);
	const char *name;
	json_t *workload;

	for (guint i = 0; i < stretch->entries->len; i++)
	{
		const json_t *entry = stretch->entries->pdata[i];

		add_entry(
			json_array_get(history,
						   journal_position(journal, entry_get(entry, commit))),
			entry);
	}
	json_object_foreach(stretch_workloads(stretch), name, workload)
	{
		const GArray *points = stretch_points(stretch, name);

		for (guint i = 0; i < points->len; i++)
			counted[g_array_index(points, Point, i).position] +=
				!g_array_index(points, Point, i).failure;
	}
	for (int position = stretch->first; position <= stretch->last; position++)
	{
		json_t *commit = json_array_get(history, position);

		if (json_number_at(commit, "counted") == 0)
			json_put_number(commit, "counted", counted[position]);
		if (position > stretch->first)
			json_put_flag(commit, "examined",
						  position <= stretch->settled ||
							  (position <= stretch->examined &&
							   journal_candidates(journal, stretch->settled,
												  position) == 0));
	}
}

static json_t *
describe_stretch(const Journal *journal, const Stretch *stretch)
{
	const json_t *environment = entry_get(stretch->entry, environment);
	json_t *record = json_pack("{s:s, s:s, s:i, s:[]}", "base",
							   journal_id(journal, stretch->first), "last",
							   journal_id(journal, stretch->last), "position",
							   stretch->first, "reasons");

	json_array_extend(json_object_get(record, "reasons"),
					  entry_get(stretch->entry, reasons));
	json_put_number(record, "partly_counted",
					journal_candidates(journal,
									   MAX(stretch->whole, stretch->first),
									   stretch->visited));
	json_copy_fields(record, environment, ARGV("compiler", "machine"));
	return record;
}

/* Columns take far less room than an object for each point. */
static void
add_point(json_t *series, const char *kind, int position, guint stretch,
		  const json_t *values)
{
	json_t *columns = json_object_at(series, kind);
	const char *key;
	json_t *value;

	json_append_at(columns, "position", json_integer(position));
	json_append_at(columns, "stretch", json_integer(stretch));
	json_object_foreach((json_t *) values, key, value)
		json_append_at(columns, key, json_incref(value));
}

/* Begins or ends a run of commits that fail.  "error" is NULL for a success. */
static void
note_outcome(json_t *series, const char *how, const char *commit,
			 const char *error)
{
	const json_t *failures = json_object_get(series, "failures");
	json_t *open = NULL;
	json_t *failure;
	size_t i;

	json_array_foreach(failures, i, failure)
	{
		if (streq(json_text_at(failure, "how"), how) &&
			!json_text_at(failure, "until"))
			open = failure;
	}
	if (open && !error)
		json_put_text(open, "until", commit);
	else if (!open && error)
		json_append_at(series, "failures",
					   json_pack("{s:s, s:s, s:n, s:s}", "how", how, "since",
								 commit, "until", "error", error));
}

static void
add_counts(json_t *series, const Journal *journal, guint number,
		   const char *name)
{
	const GArray *points =
		stretch_points(journal->stretches->pdata[number], name);
	g_autoptr(json_t) values = json_object();

	for (guint i = 0; i < points->len; i++)
	{
		const Point *point = &g_array_index(points, Point, i);

		note_outcome(series, "counted", journal_id(journal, point->position),
					 point->failure);
		if (point->failure)
			continue;
		json_put_number(values, "instructions", round(point_mean(point)));
		add_point(series, "counts", point->position, number, values);
	}
}

static void
add_levels(json_t *all, const Journal *journal, guint number)
{
	const Stretch *stretch = journal->stretches->pdata[number];

	for (guint i = 0; i < stretch->entries->len; i++)
	{
		const json_t *entry = stretch->entries->pdata[i];
		const char *commit = entry_get(entry, commit);
		const char *name;
		json_t *timing;

		json_object_foreach(
			entry_is(entry, ENTRY_LEVEL) ? entry_get(entry, timings) : NULL,
			name, timing)
		{
			json_t *series = json_object_get(all, name);
			g_autoptr(json_t) values = json_object();

			if (!series)
				continue;
			note_outcome(series, "timed", commit,
						 json_text_at(timing, "error"));
			for (const char *const *key = ARGV("speed_ratio", "low", "high");
				 *key; key++)
				json_put_number(values, *key, json_number_at(timing, *key));
			json_put_text(values, "verdict", json_text_at(timing, "verdict"));
			if (!json_text_at(timing, "error"))
				add_point(series, "times", journal_position(journal, commit),
						  number, values);
		}
	}
}

static json_t *
series_of(const Journal *journal, double margin)
{
	g_autoptr(json_t) by_name = json_object();
	json_t *all = json_array();
	const Stretch *stretch;
	guint i;

	FOR_EACH_STRETCH(journal, i, stretch)
	{
		const char *name;
		json_t *workload;

		json_object_foreach(stretch_workloads(stretch), name, workload)
		{
			json_t *series = json_object_at(by_name, name);

			if (json_object_size(series) == 0)
			{
				json_array_append(all, series);
				json_object_set_new(series, "failures", json_array());
			}
			json_put_text(series, "name", name);
			json_copy_fields(series, workload,
							 ARGV("area", "title", "counted", "timed"));
			json_put_number(series, "noise", journal_noise(journal, name));
			json_put_number(series, "threshold",
							expm1(gaps_threshold(journal, name, margin)));
			add_counts(series, journal, i, name);
		}
		add_levels(by_name, journal, i);
	}
	return all;
}

static json_t *
describe_creep(const Journal *journal, const char *name, const Creep *creep)
{
	int release = journal_release(journal);
	const char *since = journal_id(journal, release);
	json_t *record =
		json_pack("{s:s, s:s, s:s?, s:[]}", "workload", name, "since", since,
				  "tag", json_text_at(journal->tags, since), "commits");

	json_put_number(record, "instructions_ratio", exp(creep->change));
	for (guint i = 0; i < creep->contributors->len; i++)
	{
		const Gap *gap = &g_array_index(creep->contributors, Gap, i);
		json_t *contributor = changes_describe_range(
			journal, gap->before->position, gap->after->position);

		json_put_number(contributor, "instructions_ratio", exp(gap->change));
		json_append_at(record, "commits", contributor);
	}
	return record;
}

/* After the settled commit, a gap may yet turn out to be a step. */
static json_t *
creep_of_all(const Journal *journal, const json_t *all, double margin)
{
	g_autoptr(json_t) found = json_array();
	json_t *series;
	size_t i;

	json_array_foreach(all, i, series)
	{
		const char *name = json_text_at(series, "name");
		g_auto(Creep) creep =
			creep_of(journal, name, margin, journal_settled(journal), NULL);

		if (creep.change != 0)
			json_array_append_new(found, describe_creep(journal, name, &creep));
	}
	return json_largest(found, "instructions_ratio", json_array_size(found));
}

static json_t *
untested_of(const json_t *history)
{
	json_t *untested = json_array();
	json_t *commit;
	size_t i;

	json_array_foreach(history, i, commit)
	{
		if (json_text_at(commit, "error"))
			json_array_append_new(untested,
								  json_pack("{s:s, s:s}", "id",
											json_text_at(commit, "id"), "error",
											json_text_at(commit, "error")));
	}
	return untested;
}

void
track_summarise(const json_t *result, json_t *document)
{
	const json_t *definition = result_get(result, plan);
	double margin = json_number_at(definition, "margin");
	g_autoptr(Journal) journal = journal_read(result_get(result, cells));
	json_t *history = new_history(journal);
	json_t *series = series_of(journal, margin);
	json_t *stretches = json_array();
	const Stretch *stretch;
	guint i;

	FOR_EACH_STRETCH(journal, i, stretch)
	{
		add_stretch_to_history(history, journal, stretch);
		json_array_append_new(stretches, describe_stretch(journal, stretch));
	}
	json_copy_fields(document, definition,
					 ARGV("repo", "branch", "margin", "time_margin"));
	json_put_text(document, "time_metric", json_text_at(definition, "metric"));
	json_put_flag(document, "finished", journal_is_finished(journal));
	json_put_number(document, "dropped", journal->dropped);
	changes_summarise(journal, definition, document);
	json_object_set_new(document, "creep",
						creep_of_all(journal, series, margin));
	json_object_set_new(document, "untested", untested_of(history));
	json_object_set_new(document, "stretches", stretches);
	json_object_set_new(document, "history", history);
	json_object_set_new(document, "series", series);
}

/* "rows" has an array for each stretch, which starts at its base. */
static void
add_column(json_t *const *rows, const Journal *journal, const json_t *series,
		   const char *kind, const char *key)
{
	const json_t *columns = json_object_get(series, kind);
	g_autofree char *title =
		g_strconcat(key, ":", json_text_at(series, "name"), NULL);
	json_t *value;
	size_t i;

	json_array_foreach(json_object_get(columns, key), i, value)
	{
		json_int_t number = json_integer_value(
			json_array_get(json_object_get(columns, "stretch"), i));
		json_int_t position = json_integer_value(
			json_array_get(json_object_get(columns, "position"), i));
		const Stretch *stretch = journal->stretches->pdata[number];

		json_object_set(json_array_get(rows[number], position - stretch->first),
						title, value);
	}
}

/* A commit that ends one stretch and begins the next has a row in each. */
json_t *
track_csv_rows(const json_t *result)
{
	g_autoptr(Journal) journal = journal_read(result_get(result, cells));
	g_autoptr(json_t) all = series_of(journal, 0);
	g_autoptr(GPtrArray) by_stretch =
		g_ptr_array_new_with_free_func((GDestroyNotify) json_decref);
	json_t *rows = json_array();
	const Stretch *stretch;
	json_t *series;
	size_t i;

	FOR_EACH_STRETCH(journal, i, stretch)
	{
		g_ptr_array_add(by_stretch, json_array());
		for (int position = stretch->first; position <= stretch->last;
			 position++)
		{
			json_t *row =
				json_pack("{s:i, s:i, s:s}", "stretch", (int) i, "position",
						  position, "commit", journal_id(journal, position));

			json_copy_fields(row, journal->commits->pdata[position],
							 ARGV("date", "subject"));
			json_array_append(by_stretch->pdata[i], row);
			json_array_append_new(rows, row);
		}
	}
	json_array_foreach(all, i, series)
	{
		json_t *const *each = (json_t *const *) by_stretch->pdata;

		add_column(each, journal, series, "counts", "instructions");
		for (const char *const *key = ARGV("speed_ratio", "low", "high"); *key;
			 key++)
			add_column(each, journal, series, "times", *key);
	}
	return rows;
}
