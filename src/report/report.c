/*
 * report.c
 *	  Showing a result: the formats, and what all text reports share.
 */
#include "report/report.h"

#include "common/json.h"
#include "common/text.h"
#include "report/mail.h"
#include "report/table.h"

bool
report_parse_format(const char *name, ReportFormat *format, GError **error)
{
	static const char *const names[] = {[REPORT_TEXT] = "text",
										[REPORT_MAIL] = "mail",
										[REPORT_JSON] = "json",
										NULL};
	int choice = text_choose(name, names, "format", error);

	*format = (ReportFormat) MAX(choice, 0);
	return choice >= 0;
}

/* One paragraph on the build, the size of the work and the machine. */
void
report_conditions(const json_t *document, const json_t *cell, GString *out)
{
	const json_t *machine = json_object_get(document, "machine");
	const json_t *build = json_object_get(cell, "build");
	const char *cpu = json_text_at(machine, "cpu");
	g_autoptr(GString) text = g_string_new(NULL);
	const char *name;
	json_t *value;

	if (build)
		g_string_printf(text, "PostgreSQL %s (%s); ",
						json_text_at(build, "version"),
						json_text_at(build, "spec"));
	json_object_foreach(
		json_object_get(json_object_get(cell, "workload"), "variables"), name,
		value)
		g_string_append_printf(text, "%s=%s; ", name, json_string_value(value));
	paragraph(out, "", "%s%s, %.0f CPUs, Linux %s, %s", text->str,
			  cpu ? cpu : json_text_at(machine, "architecture"),
			  json_number_at(machine, "cpus"), json_text_at(machine, "kernel"),
			  json_text_at(machine, "file_system"));
}

static char *
render_text(const json_t *document)
{
	GString *out = g_string_new(NULL);
	const char *status = json_text_at(document, "status");
	const char *cause = json_text_at(document, "error");

	if (streq(json_text_at(document, "kind"), "trace"))
		report_trace(document, out);
	else if (streq(json_text_at(document, "kind"), "compare"))
		report_compare(document, out);
	else if (streq(json_text_at(document, "kind"), "bisect"))
		report_bisect(document, out);
	else if (streq(json_text_at(document, "kind"), "validate"))
		report_validate(document, out);
	else if (streq(json_text_at(document, "kind"), "run"))
		report_run(document, out);
	else
		report_replay(document, out);

	g_string_append_c(out, '\n');
	if (streq(status, "failed") && cause)
		paragraph(out, "", "Measuring failed: %.*s", (int) strcspn(cause, "\n"),
				  cause);
	paragraph(out, "", "Result %s%s%s", json_text_at(document, "id"),
			  streq(status, "complete") ? "" : ", ",
			  streq(status, "complete") ? "" : status);
	return g_string_free(out, FALSE);
}

char *
report_render(const json_t *document, ReportFormat format)
{
	bool is_mail = format == REPORT_MAIL ||
				   streq(json_text_at(document, "kind"), "validate");
	g_autofree char *text = NULL;

	if (format == REPORT_JSON)
	{
		text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
		return g_strconcat(text, "\n", NULL);
	}
	table_set_width(is_mail ? MAIL_WIDTH : TEXT_WIDTH);
	text = render_text(document);
	return is_mail ? mail_fold(text) : g_steal_pointer(&text);
}
