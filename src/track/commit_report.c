/*
 * commit_report.c
 *	  All that a track has found at one commit: for its page, and as a mail.
 */
#include "track/commit_report.h"

#include "analysis/records.h"
#include "common/text.h"
#include "report/counts.h"
#include "report/mail.h"
#include "report/parts.h"
#include "report/repeat.h"
#include "track/changes.h"
#include "track/report.h"

#define ROWS_IN_MAIL 10
#define EXPLAINED_ON_PAGE 3

static void
add_details(const json_t *change, Writer *writer)
{
	const json_t *timing = change_get(change, timing);
	g_autofree char *heading = text_shorten(change_get(change, workload), 80);

	writer_section(writer, heading);
	if (verdict_get(timing, error))
		paragraph(writer, "", "The timing failed: %s",
				  verdict_get(timing, error));
	else if (json_is_object(timing))
		paragraph(writer, "",
				  "%s was timed in %.0f rounds, with a margin of %g%%.",
				  change_get(change, workload), verdict_get(timing, rounds),
				  json_number_at(timing, "margin"));
	report_count_functions(change_get(change, counts), writer);
	writer_section(writer, NULL);
	paragraph(writer, "", "To time it again:");
	report_command(change_get(change, time_command), writer);
	if (writer->format == WRITER_HTML && json_text_at(timing, "result"))
		paragraph(writer, "", "The timing was stored as the result %s.",
				  json_text_at(timing, "result"));
}

static void
add_conditions(const json_t *document, const json_t *change, Writer *writer)
{
	const json_t *stretch =
		json_array_get(json_object_get(document, "stretches"),
					   (size_t) change_get(change, stretch));

	report_track_legend(document, writer);
	writer_section(writer, NULL);
	if (json_text_at(stretch, "compiler"))
		paragraph(writer, "", "Compiler: %s",
				  json_text_at(stretch, "compiler"));
	report_conditions(stretch, NULL, writer);
}

void
report_commit_changes(const json_t *document, const json_t *changes,
					  const char *root, Writer *writer)
{
	g_autoptr(json_t) explained =
		track_most_telling(changes, EXPLAINED_ON_PAGE);

	report_commit_table(changes, G_MAXSIZE, root, writer);
	for (size_t i = 0; i < json_array_size(explained); i++)
		add_details(json_array_get(explained, i), writer);
	add_conditions(document, json_array_get(changes, 0), writer);
}

static const json_t *
worst_regression(const json_t *changes)
{
	const json_t *worst = NULL;
	json_t *change;
	size_t i;

	json_array_foreach(changes, i, change)
	{
		if (change_is_regression(change) &&
			(!worst || verdict_get(change_get(change, timing), speed_ratio) <
						   verdict_get(change_get(worst, timing), speed_ratio)))
			worst = change;
	}
	return worst;
}

char *
report_commit_mail(const json_t *document, const json_t *changes)
{
	const json_t *worst = worst_regression(changes);
	g_autoptr(Writer) writer = writer_new(WRITER_MAIL);
	g_autofree char *name = text_shorten(change_get(worst, workload), 24);
	bool is_one = change_get(worst, candidates) == 1;

	paragraph(writer, "Subject: ", "%s got slower %s %.12s", name,
			  is_one ? "with" : "in the commits up to",
			  change_get(worst, first));
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"On %s, the workload %s is slower at %.12s (\"%s\") than at %s%.12s.",
		json_text_at(document, "branch"), change_get(worst, workload),
		change_get(worst, first), change_get(worst, subject),
		is_one ? "its parent, " : "", change_get(worst, before));
	if (change_get(worst, reverted_by))
		paragraph(writer, "", "That commit has since been reverted by %.12s.",
				  change_get(worst, reverted_by));
	writer_section(writer, NULL);
	report_commit_table(changes, ROWS_IN_MAIL, NULL, writer);
	add_details(worst, writer);
	add_conditions(document, worst, writer);
	report_work(document, writer);
	return mail_fold(writer->text->str);
}
