/*
 * report.c
 *	  The document and the report of "pgdyno search", and a finding's mail.
 */
#include "search/report.h"

#include <math.h>

#include "analysis/records.h"
#include "common/text.h"
#include "report/mail.h"
#include "report/parts.h"
#include "search/cause.h"
#include "search/effort_report.h"
#include "search/records.h"
#include "search/symptoms.h"

#define LONGEST_SHOWN 400

static const char *const symptom_sentences[][2] = {
	{SYMPTOM_INDEX, " A's plan searches an index where B's does not."},
	{SYMPTOM_TABLES, " B's plan scans tables or partitions that A's does not."},
	{SYMPTOM_ESTIMATE,
	 " The plans differ, and so do their estimates of the rows of a scan."},
	{SYMPTOM_PLANNING, " Much of the difference seemed to be in planning."}};

/* Findings that have no ratio come first. */
static int
compare_findings(const void *a, const void *b)
{
	double left = fmax(verdict_get(*(json_t *const *) a, speed_ratio), -1);
	double right = fmax(verdict_get(*(json_t *const *) b, speed_ratio), -1);

	return (left > right) - (left < right);
}

static json_t *
describe_finding(const json_t *stored, size_t position)
{
	const json_t *whole = json_array_get(stored, position);
	const json_t *simplest = cause_simplest(stored, position);
	json_t *finding = json_pack("{s:[]}", "symptoms");
	const char *symptom;
	json_t *unused;

	json_copy_fields(finding, whole,
					 ARGV("verdict", "speed_ratio", "low", "high", "directory",
						  "folder", "value_before", "value_after", "rounds",
						  "result", "error", "origin", "similar", "setup_sql",
						  "query_sql", "plans", "plan_diff"));
	json_put_text(finding, "like",
				  simplest == whole ? NULL : json_text_at(simplest, "folder"));
	json_object_foreach(case_get(whole, symptoms), symptom, unused)
		json_append_at(finding, "symptoms", json_string(symptom));
	return finding;
}

static json_t *
findings_of(const json_t *definition)
{
	const json_t *stored = json_object_get(definition, "findings");
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	json_t *findings = json_array();

	for (size_t i = 0; i < json_array_size(stored); i++)
		g_ptr_array_add(sorted, describe_finding(stored, i));
	g_ptr_array_sort(sorted, compare_findings);
	for (guint i = 0; i < sorted->len; i++)
		json_array_append_new(findings, sorted->pdata[i]);
	return findings;
}

void
search_summarise(const json_t *result, json_t *document)
{
	const json_t *definition = result_get(result, plan);

	json_copy_fields(document, definition,
					 ARGV("sides", "compare_command", "seed", "budget", "tried",
						  "scripts", "script_batches", "call_batches",
						  "is_patch", "compares_only_reaching", "reached",
						  "reached_blocks", "crashes_of_a"));
	json_put_number(
		document, "waiting",
		(double) json_array_size(json_object_get(definition, "leads")));
	json_object_set_new(document, "findings", findings_of(definition));
}

json_t *
search_csv_rows(const json_t *result)
{
	json_t *rows = findings_of(result_get(result, plan));
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
	{
		json_object_del(row, "symptoms");
		json_object_del(row, "plans");
		json_object_del(row, "plan_diff");
	}
	return rows;
}

static char *
describe(const json_t *finding)
{
	const char *verdict = verdict_get(finding, verdict);
	g_autofree char *a =
		text_amount(1 / verdict_get(finding, value_before), "seconds");
	g_autofree char *b =
		text_amount(1 / verdict_get(finding, value_after), "seconds");

	if (streq(verdict, KIND_SLOWER))
		return g_strdup_printf(
			"B takes %.3g times as long as A (%.3g to %.3g): "
			"%s against %s.",
			1 / verdict_get(finding, speed_ratio),
			1 / verdict_get(finding, high), 1 / verdict_get(finding, low), b,
			a);
	if (streq(verdict, KIND_DIFFERS))
		return g_strdup("B returns other rows than A. Which is right was not "
						"checked.");
	return g_strdup_printf("B %s (%s), and A does not.", verdict,
						   verdict_get(finding, error));
}

/* One statement to a paragraph, since it is on one line however long it is */
static void
add_sql(const char *sql, int longest, Writer *writer)
{
	g_auto(GStrv) lines = text_capture_all("(.+)", sql);

	for (char **line = lines; *line; line++)
	{
		g_autofree char *brief = text_shorten(*line, longest);

		if (writer->format == WRITER_HTML)
			verbatim(writer, "", brief);
		else
			paragraph(writer, "    ", "%s", brief);
	}
}

static void
add_plan_diff(const json_t *finding, Writer *writer)
{
	const json_t *diff = json_object_get(finding, "plan_diff");

	if (json_array_size(diff) == 0)
		return;
	writer_section(writer, NULL);
	paragraph(writer, "", "The plans differ; - marks A's, and + marks B's:");
	for (size_t i = 0; i < json_array_size(diff); i++)
		verbatim(writer, "", json_string_value(json_array_get(diff, i)));
}

static void
add_command(const json_t *document, const char *folder, Writer *writer)
{
	g_autoptr(json_t) words = json_array();
	const json_t *start = json_object_get(document, "compare_command");

	for (size_t i = 0; i < json_array_size(start); i++)
		if (json_is_string(json_array_get(start, i)))
			json_array_append(words, json_array_get(start, i));
	json_append_printf(words, "-w");
	json_append_printf(words, "%s", folder);
	report_command(words, writer);
}

static char *
describe_plans(const json_t *finding)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(symptom_sentences); i++)
		if (json_has_string(json_object_get(finding, "symptoms"),
							symptom_sentences[i][0]))
			g_string_append(text, symptom_sentences[i][1]);
	if (text->len == 0 &&
		json_array_size(json_object_get(finding, "plan_diff")) > 0)
		g_string_append(text, " The plans differ.");
	return g_string_free(text, FALSE);
}

static void
add_like(const json_t *findings, const json_t *finding, Writer *writer)
{
	double similar = case_get(finding, similar);
	json_t *other;
	size_t i;

	json_array_foreach(findings, i, other)
	{
		g_autofree char *sentence = NULL;

		if (!streq(json_text_at(other, "like"),
				   json_text_at(finding, "folder")))
			continue;
		similar += case_get(other, similar);
		paragraph(writer, "",
				  "%s is a longer case that looks like this one. %s",
				  json_text_at(other, "folder"), sentence = describe(other));
	}
	if (similar > 0)
		paragraph(writer, "", "%.0f more lead%s looked like this one.", similar,
				  plural(similar));
}

static void
add_finding(const json_t *findings, const json_t *finding, Writer *writer)
{
	g_autofree char *sentence = describe(finding);
	g_autofree char *plans = describe_plans(finding);

	writer_section(writer, json_text_at(finding, "folder"));
	if (writer->format != WRITER_HTML)
		verbatim(writer, "", json_text_at(finding, "folder"));
	paragraph(writer, "", "%s%s", sentence, plans);
	add_sql(json_text_at(finding, "query_sql"), LONGEST_SHOWN, writer);
	add_like(findings, finding, writer);
	if (writer->format != WRITER_HTML)
		return;
	paragraph(writer, "", "The set-up:");
	add_sql(json_text_at(finding, "setup_sql"), G_MAXINT, writer);
	add_plan_diff(finding, writer);
}

static void
add_crashes_of_a(const json_t *document, Writer *writer)
{
	const json_t *crashes = json_object_get(document, "crashes_of_a");

	/* A batch that is interrupted is not counted, but its crashes are kept. */
	double count =
		fmax(json_number_at(json_object_get(document, "tried"), "crashes_of_a"),
			 (double) json_array_size(crashes));
	json_t *crash;
	size_t i;

	if (count == 0)
		return;
	writer_section(writer, "Crashes of A");
	paragraph(writer, "",
			  "A crashed on %.0f statement%s. Those were not reduced or tried "
			  "again. --json gives the first few, with their set-ups.",
			  count, plural(count));
	json_array_foreach(crashes, i, crash)
	{
		paragraph(writer, "", "%s on this one (%s):",
				  json_flag_at(crash, "b_crashes_too") ? "Both crashed"
													   : "Only A crashed",
				  json_text_at(crash, "error"));
		add_sql(json_text_at(crash, "query_sql"), LONGEST_SHOWN, writer);
	}
}

static void
add_sides(const json_t *document, Writer *writer)
{
	writer_section(writer, NULL);
	for (int side = 0; side < report_sides(document); side++)
		report_side_build(document, document, side, writer);
}

void
report_search(const json_t *document, Writer *writer)
{
	const json_t *findings = json_object_get(document, "findings");
	size_t count = json_array_size(findings);
	size_t slower = 0;

	for (size_t i = 0; i < count; i++)
		slower += streq(verdict_get(json_array_get(findings, i), verdict),
						KIND_SLOWER);
	if (count == 0)
		writer_headline(writer, STYLE_PLAIN,
						"No statement was found on which B is worse than A.");
	else if (slower == count)
		writer_headline(writer, STYLE_WORSE,
						"B is slower than A on %zu statement%s.", count,
						plural((double) count));
	else if (slower == 0)
		writer_headline(
			writer, STYLE_WORSE,
			"B fails or returns other rows than A on %zu statement%s.", count,
			plural((double) count));
	else
		writer_headline(writer, STYLE_WORSE,
						"B is slower than A on %zu statement%s, and fails or "
						"returns other rows on %zu.",
						slower, plural((double) slower), count - slower);
	add_sides(document, writer);
	for (size_t i = 0; i < count; i++)
		if (!json_text_at(json_array_get(findings, i), "like"))
			add_finding(findings, json_array_get(findings, i), writer);
	add_crashes_of_a(document, writer);
	report_search_effort(document, writer);
	writer_section(writer, NULL);
	report_conditions(document, NULL, writer);
	if (slower == 0)
		return;
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"Each slowdown was timed on new servers and data, and has its 95%% "
		"confidence interval. To time one again, name its folder:");
	add_command(document, "FOLDER", writer);
}

void
search_draw(const json_t *result, const json_t *document, Charts *charts)
{
	g_autoptr(Chart) chart = chart_new("Speed of B relative to A", SCALE_LOG,
									   "findings, as listed", SCALE_WHOLE);
	json_t *finding;
	size_t i;

	chart_series(chart, NULL, STROKE_POINTS, 1);
	json_array_foreach(json_object_get(document, "findings"), i, finding)
		chart_point(chart, (double) i + 1, verdict_get(finding, speed_ratio),
					verdict_get(finding, low), verdict_get(finding, high));
	chart_rule(chart, 1);
	chart_draw(chart, charts);
}

/* The sides may differ only in a patch or a setting. */
static char *
name_side(const json_t *document, int side)
{
	GString *name = g_string_new(
		json_text_at(side_get(report_side(document, side), build), "spec"));

	report_side_differences(document, document, side, name);
	return g_string_free(name, FALSE);
}

static void
add_subject(const json_t *document, const char *verdict, Writer *writer)
{
	g_autofree char *a = name_side(document, 0);
	g_autofree char *b = name_side(document, 1);

	if (streq(verdict, KIND_SLOWER) || streq(verdict, KIND_DIFFERS))
		paragraph(writer, "Subject: ", "A statement %s on %s than on %s",
				  streq(verdict, KIND_SLOWER) ? "is slower"
											  : "returns other rows",
				  b, a);
	else
		paragraph(writer, "Subject: ", "A statement %s on %s but not on %s",
				  verdict, b, a);
}

char *
report_finding_mail(const json_t *document, const json_t *finding)
{
	g_autoptr(Writer) writer = writer_new(WRITER_MAIL);
	g_autofree char *sentence = describe(finding);
	const char *verdict = verdict_get(finding, verdict);

	add_subject(document, verdict, writer);
	add_sides(document, writer);
	writer_section(writer, NULL);
	paragraph(writer, "", "%s The statement is:", sentence);
	writer_section(writer, NULL);
	add_sql(json_text_at(finding, "query_sql"), G_MAXINT, writer);
	writer_section(writer, NULL);
	paragraph(writer, "", "Its data is made by:");
	writer_section(writer, NULL);
	add_sql(json_text_at(finding, "setup_sql"), G_MAXINT, writer);
	add_plan_diff(finding, writer);
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "The SQL was wrapped to fit this mail. The files setup.sql and "
			  "query.sql have its exact text.");
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"This was found by a random search, which started from %s. %s",
		case_get(finding, origin),
		streq(verdict, KIND_SLOWER)
			? "The two builds were timed side by side, and the range is a "
			  "95% confidence interval."
			: "It happened again on newly loaded data.");
	report_conditions(document, NULL, writer);
	writer_section(writer, NULL);
	paragraph(writer, "", "With pgdyno, and those files in FOLDER:");
	add_command(document, "FOLDER", writer);
	return mail_fold(writer->text->str);
}

char *
report_finding_plans(const json_t *finding)
{
	const json_t *diff = json_object_get(finding, "plan_diff");
	g_autoptr(Writer) writer = writer_new(WRITER_FILE);

	add_plan_diff(finding, writer);
	if (json_has_string(json_object_get(finding, "plans"), ""))
		paragraph(writer, "", "The plans could not be compared.");
	else if (json_array_size(diff) == 0)
		paragraph(writer, "",
				  "No difference was found between the steps of the plans.");
	for (size_t side = 0; side < 2; side++)
	{
		writer_section(writer, NULL);
		paragraph(writer, "", "%s:", side == 0 ? "A" : "B");
		verbatim(writer, "  ",
				 json_string_value(
					 json_array_get(json_object_get(finding, "plans"), side)));
	}
	return g_strdup(writer->text->str + (*writer->text->str == '\n'));
}
