/*
 * pages.c
 *	  What the pages of a track's site say.
 *
 * No page grows without bound, so each stays quick after years of commits.
 */
#include "track/pages.h"

#include <math.h>

#include "analysis/records.h"
#include "common/text.h"
#include "report/parts.h"
#include "track/changes.h"
#include "track/chart.h"
#include "track/commit_report.h"
#include "track/links.h"
#include "track/report.h"

#define WEEK_SECONDS (7 * 24 * 3600)

#define COMMITS_PER_PAGE 250
#define STEPS_THIS_WEEK 50
#define EARLIER_STEPS 20
#define STEPS_PER_WORKLOAD 100
#define CREEP_ON_INDEX 10
#define FEED_ENTRIES 100
#define ROWS_IN_FEED 10

#define SUBJECT_LENGTH 80

static const json_t *
history_of(const Pages *pages)
{
	return json_object_get(pages->document, "history");
}

Pages
pages_of(const json_t *document)
{
	const json_t *changes = json_object_get(document, "changes");
	g_autoptr(json_t) contributors = json_array();
	json_t *creep;
	json_t *commit;
	size_t i;
	size_t j;

	json_array_foreach(json_object_get(document, "creep"), i, creep)
		json_array_foreach(json_object_get(creep, "commits"), j, commit)
		{
			json_t *contributor = json_copy(commit);

			json_copy_fields(contributor, creep, ARGV("workload"));
			json_array_append_new(contributors, contributor);
		}
	return (Pages){document, track_group(changes, "first"),
				   track_group(changes, "workload"),
				   track_group(json_object_get(document, "creep"), "workload"),
				   track_group(contributors, "first")};
}

void
pages_clear(Pages *pages)
{
	json_decref(pages->by_commit);
	json_decref(pages->by_workload);
	json_decref(pages->creep_by_workload);
	json_decref(pages->creep_by_commit);
}

size_t
pages_of_history(const Pages *pages)
{
	return (MAX(json_array_size(history_of(pages)), 1) - 1) / COMMITS_PER_PAGE +
		   1;
}

char *
pages_history_path(size_t number)
{
	return g_strdup_printf(SITE_COMMITS "/page-%zu.html", number + 1);
}

/* Takes over "target". */
static void
add_link(const char *text, char *target, Writer *writer)
{
	writer_markup(writer, "<a href=\"%s\">%s</a> ", target, text);
	g_free(target);
}

static void
begin_navigation(const Pages *pages, const char *root, Writer *writer)
{
	g_autofree char *newest = pages_history_path(pages_of_history(pages) - 1);

	writer_markup(writer, "<nav>");
	add_link("Overview", g_strconcat(root, "index.html", NULL), writer);
	add_link("Commits", g_strconcat(root, newest, NULL), writer);
}

static void
add_recent_changes(const Pages *pages, Writer *writer)
{
	double week_ago =
		(double) g_get_real_time() / G_USEC_PER_SEC - WEEK_SECONDS;
	g_autoptr(json_t) recent = json_array();
	g_autoptr(json_t) earlier = json_array();
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *today = g_date_time_format(now, "%Y-%m-%d");
	int commits = 0;
	json_t *item;
	size_t i;

	json_array_foreach(history_of(pages), i, item)
	{
		bool is_recent = i > 0 && json_number_at(item, "time") > week_ago;

		commits += is_recent;
		json_array_extend(
			is_recent ? recent : earlier,
			json_object_get(pages->by_commit, json_text_at(item, "id")));
	}
	writer_section(writer, "This week");
	paragraph(writer, "", "The seven days up to %s had %d commit%s.%s", today,
			  commits, plural(commits),
			  commits > 0 && json_array_size(recent) == 0
				  ? " No step has been found among them."
				  : "");
	report_track_changes(recent, STEPS_THIS_WEEK, "", writer);
	if (json_array_size(earlier) > 0)
		writer_section(writer, "Earlier");
	report_track_changes(earlier, EARLIER_STEPS, "", writer);
}

static void
add_workloads(const Pages *pages, Writer *writer)
{
	g_autoptr(Table) table = table_new("llr");
	json_t *series;
	size_t i;

	table_head(table, ARGV("workload", "area", "steps", "creep"));
	json_array_foreach(json_object_get(pages->document, "series"), i, series)
	{
		const char *name = json_text_at(series, "name");
		const json_t *creep =
			json_array_get(json_object_get(pages->creep_by_workload, name), 0);
		g_autofree char *percent =
			track_percent(json_number_at(creep, "instructions_ratio"));

		table_row(table, ARGV(name));
		table_link(table, link_to_workload("", name));
		table_text(table, json_text_at(series, "area"));
		table_printf(
			table, "%zu",
			json_array_size(json_object_get(pages->by_workload, name)));
		table_text(table, creep ? percent : NULL);
	}
	writer_section(writer, "Workloads");
	table_render(table, writer);
}

void
page_index(const Pages *pages, Writer *writer)
{
	const json_t *document = pages->document;

	begin_navigation(pages, "", writer);
	writer_markup(writer, "<a href=\"feed.xml\">Feed</a> "
						  "<a href=\"series.csv\">CSV</a> "
						  "<a href=\"track.json\">JSON</a></nav>\n");
	report_track_outcome(document, writer);
	add_recent_changes(pages, writer);
	report_track_legend(document, writer);
	report_track_creep(json_object_get(document, "creep"), CREEP_ON_INDEX, "",
					   writer);
	report_track_gaps(document, writer);
	add_workloads(pages, writer);
	writer_section(writer, NULL);
	report_conditions(document, NULL, writer);
}

static const char *
outcome_of(const Pages *pages, const json_t *commit)
{
	const json_t *changes =
		json_object_get(pages->by_commit, json_text_at(commit, "id"));

	return track_has_regression(changes)		   ? "slower"
		   : changes							   ? "step"
		   : json_text_at(commit, "error")		   ? "broken"
		   : json_number_at(commit, "counted") > 0 ? "counted"
		   : json_number_at(commit, "timed") > 0   ? "timed"
		   : json_number_at(commit, "skipped") > 0 ? "skipped"
		   : !json_flag_at(commit, "changes_code") ? "no code"
												   : "not measured";
}

void
page_history(const Pages *pages, size_t number, Writer *writer)
{
	size_t first = number * COMMITS_PER_PAGE;
	size_t end =
		MIN(first + COMMITS_PER_PAGE, json_array_size(history_of(pages)));
	g_autoptr(Table) table = table_new("l");

	begin_navigation(pages, "../", writer);
	for (int step = -1; step <= 1; step += 2)
	{
		g_autofree char *path = pages_history_path(number + step);

		if (number + step < pages_of_history(pages))
			add_link(step < 0 ? "Older" : "Newer",
					 g_strconcat("../", path, NULL), writer);
	}
	writer_markup(writer, "</nav>\n");
	writer_headline(writer, STYLE_PLAIN, "The commits of %s, page %zu of %zu",
					json_text_at(pages->document, "branch"), number + 1,
					pages_of_history(pages));
	table_head(table, ARGV("commit", "outcome", "date", "subject"));
	for (size_t i = end; i-- > first;)
	{
		const json_t *commit = json_array_get(history_of(pages), i);
		const char *subject = json_text_at(commit, "subject");
		g_autofree char *id = text_short_id(json_text_at(commit, "id"));
		const char *outcome = outcome_of(pages, commit);
		g_autofree char *brief =
			text_shorten(subject ? subject : "", SUBJECT_LENGTH);

		table_row(table, ARGV(id));
		table_link(table, link_to_commit("../", json_text_at(commit, "id")));
		table_text(table, outcome);
		table_style(table, style_of(outcome));
		table_text(table, json_text_at(commit, "date"));
		table_text(table, brief);
	}
	table_render(table, writer);
}

static void
add_what_was_done(const json_t *commit, size_t position, Writer *writer)
{
	double counted = json_number_at(commit, "counted");
	double skipped = json_number_at(commit, "skipped");
	double timed = json_number_at(commit, "timed");

	if (position == 0)
		paragraph(writer, "", "The track starts at this commit.");
	else if (!json_flag_at(commit, "changes_code"))
		paragraph(writer, "", "It changes nothing outside doc/ and src/test/.");
	else if (json_text_at(commit, "error"))
	{
		paragraph(writer, "",
				  "It does not build, or its server does not start:");
		verbatim(writer, "", json_text_at(commit, "error"));
	}
	else if (!json_flag_at(commit, "examined"))
		paragraph(writer, "", "It has not been examined in full.");
	else if (counted == 0 && skipped == 0 && timed == 0)
		paragraph(writer, "",
				  "It was not counted, and not timed against the base. Commits "
				  "before and after it were.");
	if (counted > 0)
		paragraph(writer, "", "%.0f workload%s counted on it.", counted,
				  counted == 1 ? " was" : "s were");
	if (skipped > 0)
		paragraph(writer, "",
				  "%.0f workload%s found to run no function whose code differs "
				  "from that of %.12s.",
				  skipped, skipped == 1 ? " was" : "s were",
				  json_text_at(commit, "skipped_against"));
	if (timed > 0)
		paragraph(writer, "", "%.0f workload%s timed against the base.", timed,
				  timed == 1 ? " was" : "s were");
}

static void
add_part_in_creep(const json_t *contributors, Writer *writer)
{
	json_t *item;
	size_t i;

	json_array_foreach(contributors, i, item)
	{
		g_autofree char *percent =
			track_percent(json_number_at(item, "instructions_ratio"));

		if (i == 0)
			writer_section(writer, "Creep");
		paragraph(writer, "- ",
				  "The instructions of %s changed by %s between %.12s and this "
				  "commit.",
				  change_get(item, workload), percent,
				  change_get(item, before));
	}
}

void
page_commit(const Pages *pages, size_t position, Writer *writer)
{
	const json_t *commit = json_array_get(history_of(pages), position);
	const char *id = json_text_at(commit, "id");
	const json_t *changes = json_object_get(pages->by_commit, id);
	const char *revert = change_get(json_array_get(changes, 0), reverted_by);

	begin_navigation(pages, "../", writer);
	for (int step = -1; step <= 1; step += 2)
	{
		const json_t *other =
			json_array_get(history_of(pages), position + step);

		if (other)
			add_link(step < 0 ? "Parent" : "Next",
					 link_to_commit("../", json_text_at(other, "id")), writer);
	}
	if (revert)
		add_link("Revert", link_to_commit("../", revert), writer);
	if (track_has_regression(changes))
		add_link("Draft mail", link_to_mail("../", id), writer);
	writer_markup(writer, "</nav>\n");
	writer_headline(writer,
					track_has_regression(changes) ? STYLE_WORSE : STYLE_PLAIN,
					"%.12s %s", id, json_text_at(commit, "subject"));
	paragraph(writer, "", "%s, %s%s%s", json_text_at(commit, "author"),
			  json_text_at(commit, "date"),
			  json_text_at(commit, "tag") ? ", tagged " : "",
			  json_text_at(commit, "tag") ? json_text_at(commit, "tag") : "");
	add_what_was_done(commit, position, writer);
	if (changes)
	{
		writer_section(writer, "Steps");
		report_commit_changes(pages->document, changes, "../", writer);
	}
	add_part_in_creep(json_object_get(pages->creep_by_commit, id), writer);
}

void
page_workload(const Pages *pages, const json_t *series, Charts *charts)
{
	Writer *writer = charts->writer;
	const char *name = json_text_at(series, "name");
	const json_t *changes = json_object_get(pages->by_workload, name);
	g_autoptr(GPtrArray) problems =
		track_series_problems(pages->document, series);

	begin_navigation(pages, "../", writer);
	writer_markup(writer, "</nav>\n");
	writer_headline(writer, STYLE_PLAIN, "%s", name);
	if (json_text_at(series, "title"))
		paragraph(writer, "", "%s", json_text_at(series, "title"));
	if (json_number_at(series, "noise") >= 0)
		paragraph(
			writer, "",
			"Its counts of one commit have a standard deviation of %.3f%%.",
			100 * json_number_at(series, "noise"));
	if (json_flag_at(series, "counted"))
		paragraph(writer, "", "A step in its count must be over %.2f%%.",
				  100 * json_number_at(series, "threshold"));
	for (guint i = 0; i < problems->len; i++)
		paragraph(writer, "", "%s", (char *) problems->pdata[i]);
	writer_markup(writer, "<div class=\"charts wide\">\n");
	track_draw_series(pages->document, series, changes, charts);
	writer_markup(writer, "</div>\n");
	if (changes)
		writer_section(writer, "Steps");
	report_track_changes(changes, STEPS_PER_WORKLOAD, "../", writer);
	report_track_creep(json_object_get(pages->creep_by_workload, name), 1,
					   "../", writer);
	report_track_legend(pages->document, writer);
}

static void
add_element(Writer *feed, const char *name, const char *text)
{
	writer_markup(feed, "<%s>", name);
	writer_put(feed, STYLE_PLAIN, text);
	writer_markup(feed, "</%s>\n", name);
}

static void
add_feed_entry(const Pages *pages, const json_t *changes, Writer *feed)
{
	const json_t *change = json_array_get(changes, 0);
	const char *id = change_get(change, first);
	g_autoptr(Writer) content = writer_new(WRITER_HTML);
	g_autofree char *link = link_to_commit("", id);
	g_autofree char *title = g_strdup_printf(
		"%s at %.12s: %s", track_has_regression(changes) ? "Slower" : "A step",
		id, change_get(change, subject));

	report_commit_table(changes, ROWS_IN_FEED, NULL, content);
	writer_markup(feed,
				  "<entry>\n<id>urn:pgdyno:%s:%s</id>\n<link href=\"%s\"/>\n",
				  json_text_at(pages->document, "id"), id, link);
	add_element(feed, "title", title);
	add_element(feed, "updated", change_get(change, found));
	writer_markup(feed, "<content type=\"html\">%s</content>\n</entry>\n",
				  content->text->str);
}

char *
pages_feed(const Pages *pages)
{
	const json_t *document = pages->document;
	const json_t *all = json_object_get(document, "changes");
	const char *updated = json_text_at(document, "created");
	g_autoptr(Writer) feed = writer_new(WRITER_HTML);
	g_autofree char *title = g_strconcat(
		"pgdyno: steps on ", json_text_at(document, "branch"), NULL);
	int entries = 0;

	for (size_t i = 0; i < json_array_size(all); i++)
		if (g_strcmp0(change_get(json_array_get(all, i), found), updated) > 0)
			updated = change_get(json_array_get(all, i), found);
	writer_markup(feed,
				  "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"
				  "<feed xmlns=\"http://www.w3.org/2005/Atom\">\n"
				  "<id>urn:pgdyno:%s</id>\n<link href=\"index.html\"/>\n"
				  "<author><name>pgdyno</name></author>\n",
				  json_text_at(document, "id"));
	add_element(feed, "title", title);
	add_element(feed, "updated", updated);
	for (size_t i = json_array_size(all); i-- > 0 && entries < FEED_ENTRIES;)
	{
		const json_t *changes = json_object_get(
			pages->by_commit, change_get(json_array_get(all, i), first));

		if (json_array_get(changes, 0) != json_array_get(all, i))
			continue;
		add_feed_entry(pages, changes, feed);
		entries++;
	}
	return g_strconcat(feed->text->str, "</feed>\n", NULL);
}
