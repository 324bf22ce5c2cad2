/*
 * report.c
 *	  The report of "pgdyno track", and the parts that its site shares.
 */
#include "track/report.h"

#include <math.h>

#include "analysis/counts.h"
#include "analysis/records.h"
#include "common/text.h"
#include "report/parts.h"
#include "track/changes.h"
#include "track/links.h"

/* The site and the JSON have them all. */
#define SHOWN_COMMITS 20
#define SHOWN_PER_COMMIT 5
#define SHOWN_CREEP 5
#define SHOWN_CONTRIBUTORS 5
#define SHOWN_PROBLEMS 10

#define SUBJECT_LENGTH 60

/* A workload whose threshold is over so many margins is named. */
#define NOISY_MARGINS 2

json_t *
track_group(const json_t *items, const char *key)
{
	json_t *groups = json_object();
	json_t *item;
	size_t i;

	json_array_foreach(items, i, item)
	{
		if (json_text_at(item, key))
			json_append_at(groups, json_text_at(item, key), json_incref(item));
	}
	return groups;
}

char *
track_percent(double ratio)
{
	double size = fabs(ratio - 1);

	return g_strdup_printf("%+.*f%%",
						   size < 0.01 ? 2
						   : size < 1  ? 1
									   : 0,
						   100 * (ratio - 1));
}

char *
track_timing_words(const json_t *timing)
{
	const char *verdict = verdict_get(timing, verdict);

	if (!verdict || isnan(verdict_get(timing, high)))
		return g_strdup(verdict ? verdict : "not timed");
	return g_strdup_printf("%s, %.3f (%.3f to %.3f)", verdict,
						   verdict_get(timing, speed_ratio),
						   verdict_get(timing, low), verdict_get(timing, high));
}

bool
track_has_regression(const json_t *changes)
{
	for (size_t i = 0; i < json_array_size(changes); i++)
		if (change_is_regression(json_array_get(changes, i)))
			return true;
	return false;
}

static bool
has_undecided_rise(const json_t *changes)
{
	json_t *change;
	size_t i;

	json_array_foreach(changes, i, change)
	{
		const char *timed = verdict_get(change_get(change, timing), verdict);

		if (streq(verdict_get(change, verdict), "slower") &&
			!streq(timed, "same") && !streq(timed, "faster"))
			return true;
	}
	return false;
}

static void
add_headline(const json_t *document, Writer *writer)
{
	g_autoptr(json_t) by_commit =
		track_group(json_object_get(document, "changes"), "first");
	size_t steps = json_object_size(by_commit);
	size_t creeping = json_array_size(json_object_get(document, "creep"));
	g_autoptr(GString) text = g_string_new(NULL);
	int regressions = 0;
	int undecided = 0;
	const char *id;
	json_t *changes;

	json_object_foreach(by_commit, id, changes)
	{
		regressions += track_has_regression(changes);
		undecided +=
			!track_has_regression(changes) && has_undecided_rise(changes);
	}
	if (steps == 0)
		g_string_append(text, "No step was found");
	else
		g_string_append_printf(text, "Steps were found at %zu commit%s", steps,
							   plural((double) steps));
	g_string_append_printf(text, " of %s%s.", json_text_at(document, "branch"),
						   json_flag_at(document, "finished") ? "" : " so far");
	if (regressions > 0)
		g_string_append_printf(text, " Timing shows a slowdown at %d.",
							   regressions);
	if (undecided > 0)
		g_string_append_printf(
			text, " At %d, a count rose, and timing has not settled the speed.",
			undecided);
	if (creeping > 0)
		g_string_append_printf(text, " The count%s of %zu workload%s crept.",
							   plural((double) creeping), creeping,
							   creeping == 1 ? " has" : "s have");
	writer_headline(writer, regressions > 0 ? STYLE_WORSE : STYLE_PLAIN, "%s",
					text->str);
}

static int
count_flagged(const json_t *items, const char *key)
{
	int count = 0;

	for (size_t i = 0; i < json_array_size(items); i++)
		count += json_flag_at(json_array_get(items, i), key);
	return count;
}

void
report_track_outcome(const json_t *document, Writer *writer)
{
	const json_t *history = json_object_get(document, "history");
	const json_t *series = json_object_get(document, "series");
	const json_t *stretches = json_object_get(document, "stretches");
	size_t later = MAX(json_array_size(history), 1) - 1;
	int code = 0;
	int measured = 0;
	int passed_over = 0;
	int unexamined = 0;
	double partly = 0;

	for (size_t i = 1; i <= later; i++)
	{
		const json_t *commit = json_array_get(history, i);
		bool is_measured = json_number_at(commit, "counted") > 0 ||
						   json_number_at(commit, "skipped") > 0 ||
						   json_number_at(commit, "timed") > 0;

		if (!json_flag_at(commit, "changes_code"))
			continue;
		code++;
		measured += is_measured;
		if (json_text_at(commit, "error"))
			continue;
		unexamined += !json_flag_at(commit, "examined");
		passed_over += json_flag_at(commit, "examined") && !is_measured;
	}
	for (size_t i = 0; i < json_array_size(stretches); i++)
		partly +=
			json_number_at(json_array_get(stretches, i), "partly_counted");
	add_headline(document, writer);
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"The track has %zu commit%s after %.12s, of which %d change%s "
		"code. It counts %d workload%s, and times %d against a fixed base.",
		later, plural((double) later),
		json_text_at(json_array_get(history, 0), "id"), code,
		code == 1 ? "s" : "", count_flagged(series, "counted"),
		plural(count_flagged(series, "counted")),
		count_flagged(series, "timed"));
	if (passed_over > 0)
		paragraph(writer, "",
				  "%d of those commits %s measured, and %d lie%s between "
				  "measured ones. A change there is missed if it was undone "
				  "before the next measured commit.",
				  measured, measured == 1 ? "was" : "were", passed_over,
				  passed_over == 1 ? "s" : "");
	if (partly > 0)
		paragraph(
			writer, "",
			"At %.0f commit%s, workloads that run no changed function were "
			"skipped, and no count of all the workloads has followed in the "
			"same stretch. A change to a constant could be missed there.",
			partly, plural(partly));
	if (unexamined > 0)
		paragraph(
			writer, "",
			"%d of those commits ha%s not been examined in full, and may "
			"hold further changes.%s",
			unexamined, unexamined == 1 ? "s" : "ve",
			json_flag_at(document, "finished")
				? " A stretch had to start later, on a commit that builds."
				: "");
}

static void
put_link(const char *text, char *target, Writer *writer)
{
	g_autofree char *printable = text_printable(text);

	writer_markup(writer, "<a href=\"%s\">%s</a>", target, printable);
	g_free(target);
}

static void
add_commit_line(const json_t *change, const char *root, Writer *writer)
{
	g_autofree char *id = text_short_id(change_get(change, first));
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, " %s (%s)", change_get(change, subject),
					change_get(change, date));
	if (change_get(change, reverted_by))
		g_string_append_printf(text, ", reverted by %.12s",
							   change_get(change, reverted_by));
	if (!root)
	{
		paragraph(writer, "", "%s%s", id, text->str);
		return;
	}
	writer_markup(writer, "<h3>");
	put_link(id, link_to_commit(root, change_get(change, first)), writer);
	writer_put(writer, STYLE_PLAIN, text->str);
	writer_markup(writer, "</h3>\n");
}

/* Timed changes come first, since only they can be confirmed. */
json_t *
track_most_telling(const json_t *changes, size_t limit)
{
	g_autoptr(json_t) ranked = json_array();
	g_autoptr(json_t) largest = NULL;
	json_t *chosen = json_array();
	json_t *item;
	size_t i;

	json_array_foreach(changes, i, item)
	{
		double size = fabs(log(verdict_get(item, speed_ratio)));

		json_array_append_new(
			ranked, json_pack("{s:O, s:f}", "change", item, "rank",
							  change_is_regression(item) +
								  json_is_object(change_get(item, timing)) +
								  (size > 0 ? tanh(size) : 0)));
	}
	largest = json_largest(ranked, "rank", limit);
	json_array_foreach(largest, i, item)
		json_array_append(chosen, json_object_get(item, "change"));
	return chosen;
}

void
report_commit_table(const json_t *changes, size_t limit, const char *root,
					Writer *writer)
{
	g_autoptr(json_t) shown = track_most_telling(changes, limit);
	g_autoptr(Table) table = table_new("lrl");
	const json_t *range = NULL;
	json_t *change;
	size_t i;

	table_keep_whole(table);
	table_head(table, ARGV("workload", "instructions", "speed"));
	json_array_foreach(shown, i, change)
	{
		g_autofree char *percent =
			track_percent(1 / verdict_get(change, speed_ratio));
		g_autofree char *timing =
			track_timing_words(change_get(change, timing));

		table_row(table, ARGV(change_get(change, workload)));
		table_link(table, link_to_workload(root, change_get(change, workload)));
		table_text(table, change_is_counted(change) ? percent : NULL);
		table_text(table, timing);
		table_style(table,
					style_of(verdict_get(change_get(change, timing), verdict)));
		if (!range ||
			change_get(change, candidates) > change_get(range, candidates))
			range = change;
	}
	table_render(table, writer);
	if (json_array_size(changes) > limit)
		paragraph(writer, "", "%zu more workload%s changed here.",
				  json_array_size(changes) - limit,
				  plural((double) (json_array_size(changes) - limit)));
	if (change_get(range, candidates) > 1)
		paragraph(writer, "",
				  "The cause can be any of the %.0f commits after %.12s, up to "
				  "this one. %s",
				  change_get(range, candidates), change_get(range, before),
				  streq(change_get(range, kind), "slide")
					  ? "No single one was confirmed, so it may be gradual."
					  : "The others could not be tested.");
}

static void
add_cause(const json_t *changes, Writer *writer)
{
	g_autoptr(json_t) top = track_most_telling(changes, 1);
	const json_t *change = json_array_get(top, 0);
	const json_t *function =
		json_array_get(counts_get(change_get(change, counts), functions), 0);
	double share = (json_number_at(function, "difference") -
					json_number_at(function, "moved")) /
				   json_number_at(change, "difference");

	if (share > 0)
		paragraph(writer, "", "%s has %.0f%% of the change in %s.",
				  json_text_at(function, "name"), 100 * share,
				  change_get(change, workload));
}

void
report_track_changes(const json_t *changes, size_t limit, const char *root,
					 Writer *writer)
{
	g_autoptr(json_t) by_commit = track_group(changes, "first");
	size_t shown = 0;

	for (size_t i = json_array_size(changes); i-- > 0 && shown < limit;)
	{
		const json_t *change = json_array_get(changes, i);
		const json_t *own =
			json_object_get(by_commit, change_get(change, first));

		if (change != json_array_get(own, 0))
			continue;
		writer_section(writer, NULL);
		add_commit_line(change, root, writer);
		report_commit_table(own, SHOWN_PER_COMMIT, root, writer);
		add_cause(own, writer);
		shown++;
	}
	if (json_object_size(by_commit) == shown)
		return;
	writer_section(writer, NULL);
	paragraph(writer, "", "Steps at %zu older commit%s are not shown here.",
			  json_object_size(by_commit) - shown,
			  plural((double) (json_object_size(by_commit) - shown)));
}

static void
add_contributors(const json_t *creep, size_t limit, const char *root,
				 Writer *writer)
{
	g_autoptr(Table) table = table_new("lrl");
	json_t *commit;
	size_t i;

	json_array_foreach(json_object_get(creep, "commits"), i, commit)
	{
		g_autofree char *id = text_short_id(change_get(commit, first));
		g_autofree char *percent =
			track_percent(json_number_at(commit, "instructions_ratio"));
		g_autofree char *subject = text_shorten(
			change_get(commit, subject) ? change_get(commit, subject) : "",
			MIN(SUBJECT_LENGTH, writer->width - 26));

		if (i == limit)
			break;
		table_row(table, ARGV(id));
		table_link(table, link_to_commit(root, change_get(commit, first)));
		table_text(table, percent);
		if (change_get(commit, candidates) > 1)
			table_printf(table, "one or more of the %.0f commits up to this",
						 change_get(commit, candidates));
		else
			table_text(table, subject);
	}
	table_render(table, writer);
}

void
report_track_creep(const json_t *creep, size_t limit, const char *root,
				   Writer *writer)
{
	json_t *item;
	size_t i;

	json_array_foreach(creep, i, item)
	{
		g_autofree char *percent =
			track_percent(json_number_at(item, "instructions_ratio"));
		g_autofree char *start = text_short_id(json_text_at(item, "since"));

		writer_section(writer, i == 0 ? "Creep" : NULL);
		if (i == limit)
		{
			paragraph(writer, "",
					  "Creep in %zu more workload%s is not shown here.",
					  json_array_size(creep) - limit,
					  plural((double) (json_array_size(creep) - limit)));
			break;
		}
		paragraph(writer, "",
				  "Apart from any steps, the instructions of %s have crept by "
				  "%s since %s. That was not timed.%s",
				  json_text_at(item, "workload"), percent,
				  json_text_at(item, "tag") ? json_text_at(item, "tag") : start,
				  json_array_size(json_object_get(item, "commits")) > 0
					  ? " Of the commits whose parts in it stand out from the "
						"noise, these had the largest:"
					  : " No commit's part in it was shown to stand out from "
						"the noise.");
		add_contributors(item, root ? G_MAXSIZE : SHOWN_CONTRIBUTORS, root,
						 writer);
	}
}

static void
add_problem(GPtrArray *problems, const char *start, const char *error)
{
	g_autofree char *cause = text_capture("(?m)^detail: (.+)", error);

	strlist_printf(problems, "%s: %.*s%s%s", start,
				   error ? (int) strcspn(error, "\n") : 0, error ? error : "",
				   cause ? ": " : "", cause ? cause : "");
}

/* Neighbours that fail make one item. */
static void
list_broken(const json_t *history, GPtrArray *problems)
{
	const json_t *first = NULL;
	int count = 0;

	for (size_t i = 0; i <= json_array_size(history); i++)
	{
		const json_t *commit = json_array_get(history, i);
		g_autofree char *start = NULL;

		if (json_text_at(commit, "error"))
			first = count++ == 0 ? commit : first;
		if (count == 0 || json_text_at(commit, "error") ||
			(commit && !json_flag_at(commit, "changes_code")))
			continue;
		start = count == 1 ? g_strdup_printf("%.12s does not build or start",
											 json_text_at(first, "id"))
						   : g_strdup_printf("%d commits from %.12s on do not "
											 "build or start",
											 count, json_text_at(first, "id"));
		add_problem(problems, start, json_text_at(first, "error"));
		count = 0;
	}
}

GPtrArray *
track_series_problems(const json_t *document, const json_t *series)
{
	GPtrArray *problems = strlist_new(NULL);
	double threshold = 100 * json_number_at(series, "threshold");
	json_t *failure;
	size_t i;

	json_array_foreach(json_object_get(series, "failures"), i, failure)
	{
		const char *until = json_text_at(failure, "until");
		g_autofree char *start = g_strdup_printf(
			"%s could not be %s from %.12s %s%.12s",
			json_text_at(series, "name"), json_text_at(failure, "how"),
			json_text_at(failure, "since"), until ? "until " : "on",
			until ? until : "");

		add_problem(problems, start, json_text_at(failure, "error"));
	}
	if (threshold > NOISY_MARGINS * json_number_at(document, "margin"))
		strlist_printf(
			problems,
			"The count of %s varies so much that a step under %.2g%% "
			"cannot be seen.",
			json_text_at(series, "name"), threshold);
	return problems;
}

static void
list_failing(const json_t *document, GPtrArray *problems)
{
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(document, "series"), i, item)
		g_ptr_array_extend_and_steal(problems,
									 track_series_problems(document, item));
	json_array_foreach(json_object_get(document, "unresolved"), i, item)
		strlist_printf(problems,
					   "The speed of %s seemed to change between %.12s and "
					   "%.12s, and a bisect did not settle that.",
					   change_get(item, workload), change_get(item, before),
					   change_get(item, first));
}

static void
add_stretch(const json_t *document, size_t number, Writer *writer)
{
	const json_t *stretch =
		json_array_get(json_object_get(document, "stretches"), number);
	g_autoptr(GString) text = g_string_new(NULL);
	const json_t *reasons = json_object_get(stretch, "reasons");

	for (size_t i = 0; i < json_array_size(reasons); i++)
		g_string_append_printf(text, "%s the %s", i > 0 ? " and" : ", because",
							   json_string_value(json_array_get(reasons, i)));
	paragraph(writer, "- ", "A new stretch begins at %.12s%s%s.",
			  json_text_at(stretch, "base"), text->str,
			  text->len > 0 ? " changed" : "");
}

void
report_track_gaps(const json_t *document, Writer *writer)
{
	size_t stretches = json_array_size(json_object_get(document, "stretches"));
	double dropped = json_number_at(document, "dropped");
	g_autoptr(GPtrArray) problems = strlist_new(NULL);
	guint limit = writer->format == WRITER_HTML ? G_MAXUINT : SHOWN_PROBLEMS;

	list_broken(json_object_get(document, "history"), problems);
	list_failing(document, problems);
	if (problems->len > 0)
	{
		writer_section(writer, "Not measured");
		paragraph(writer, "", "Some things could not be measured:");
	}
	for (guint i = 0; i < MIN(problems->len, limit); i++)
		paragraph(writer, "- ", "%s", (char *) problems->pdata[i]);
	if (problems->len > limit)
		paragraph(writer, "- ", "%u more are not shown here.",
				  problems->len - limit);
	if (stretches > 1)
	{
		writer_section(writer, "Stretches");
		paragraph(writer, "",
				  "The track has %zu stretches. Commits are compared only "
				  "within one.",
				  stretches);
	}
	for (size_t i = stretches > limit ? stretches - limit : 1; i < stretches;
		 i++)
		add_stretch(document, i, writer);
	if (!(dropped > 0))
		return;
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"The branch was rewritten. %.0f commit%s that it no longer has %s "
		"left out.",
		dropped, plural(dropped), dropped == 1 ? "is" : "are");
}

void
report_track_legend(const json_t *document, Writer *writer)
{
	const char *metric = json_text_at(document, "time_metric");

	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"Instructions are callgrind's counts, per transaction. A step "
		"changes a count by over %g%%, and by more than its noise. A count "
		"is not a time. A speed is timed by %s against the commit before, "
		"side by side. Below 1 is worse, and the range is a 95%% confidence "
		"interval.",
		json_number_at(document, "margin"), metric ? metric : "tps");
}

void
report_track(const json_t *document, Writer *writer)
{
	report_track_outcome(document, writer);
	report_track_changes(json_object_get(document, "changes"), SHOWN_COMMITS,
						 NULL, writer);
	report_track_creep(json_object_get(document, "creep"), SHOWN_CREEP, NULL,
					   writer);
	report_track_gaps(document, writer);
	report_track_legend(document, writer);
	writer_section(writer, NULL);
	if (writer->format != WRITER_HTML)
		report_conditions(document, NULL, writer);
	paragraph(writer, "", "For all the charts, and a page for each commit:");
	writer_section(writer, NULL);
	paragraph(writer, "    ", "pgdyno report %s -o site/",
			  json_text_at(document, "id"));
}
