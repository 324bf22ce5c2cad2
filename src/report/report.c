/*
 * report.c
 *	  Showing a result: what all kinds of report share.
 */
#include "report/report.h"

#include "common/json.h"
#include "report/mail.h"

/* The JSON has all of them. */
#define SHOWN_LINES 24

static const struct
{
	const char *kind;
	void (*render)(const json_t *document, Page *page);
} kinds[] = {{"bisect", report_bisect}, {"compare", report_compare},
			 {"replay", report_replay}, {"run", report_run},
			 {"trace", report_trace},	{"validate", report_validate}};

int
report_sides(const json_t *cell)
{
	return json_object_get(cell, "sides") ? 2 : 1;
}

/* A cell with one side has that side's fields itself. */
const json_t *
report_side(const json_t *cell, int side)
{
	return report_sides(cell) == 1
			   ? cell
			   : json_array_get(json_object_get(cell, "sides"), side);
}

void
report_excerpt(const char *text, Page *page)
{
	g_autoptr(GString) spaced = g_string_new(text);
	g_auto(GStrv) lines = NULL;
	g_autofree char *rest = NULL;
	guint count;

	g_string_replace(spaced, "\t", "    ", 0);
	lines = g_strsplit(g_strchomp(spaced->str), "\n", -1);
	count = g_strv_length(lines);
	for (guint i = 0; i < MIN(count, SHOWN_LINES); i++)
		verbatim(page, "    ", *lines[i] ? lines[i] : " ");
	if (count > SHOWN_LINES)
		verbatim(page, "    ",
				 rest =
					 g_strdup_printf("[%u more lines]", count - SHOWN_LINES));
}

/* One paragraph on the build, the size of the work and the machine. */
void
report_conditions(const json_t *document, const json_t *cell, Page *page)
{
	const json_t *machine = json_object_get(document, "machine");
	const json_t *build = json_object_get(cell, "build");
	const char *cpu = json_text_at(machine, "cpu");
	const char *kernel = json_text_at(machine, "kernel");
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
	if (json_text_at(machine, "host"))
		g_string_append_printf(text, "on %s; ", json_text_at(machine, "host"));
	if (!json_object_get(machine, "cpus"))
		g_string_append(text, "no machine has been measured on yet");
	else
		g_string_append_printf(text, "%s, %.0f CPU%s%s%s, %s",
							   cpu ? cpu
								   : json_text_at(machine, "architecture"),
							   json_number_at(machine, "cpus"),
							   json_number_at(machine, "cpus") == 1 ? "" : "s",
							   kernel ? ", Linux " : "", kernel ? kernel : "",
							   json_text_at(machine, "file_system"));
	paragraph(page, "", "%s", text->str);
}

void
report_findings(const json_t *document, Page *page)
{
	if (json_is_true(json_object_get(document, "meaningless")))
		page_headline(page, TONE_WORSE,
					  "Emulated machine: these times are meaningless.");
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (streq(kinds[i].kind, json_text_at(document, "kind")))
			kinds[i].render(document, page);
}

void
report_status(const json_t *document, Page *page)
{
	const char *status = json_text_at(document, "status");
	const char *cause = json_text_at(document, "error");

	page_section(page, NULL);
	if (streq(status, "failed") && cause)
		paragraph(page, "", "Measuring failed: %.*s",
				  (int) strcspn(cause, "\n"), cause);
	paragraph(page, "", "Result %s%s%s%s", json_text_at(document, "id"),
			  streq(status, "complete") ? "" : ", ",
			  streq(status, "complete") ? "" : status,
			  json_text_at(document, "imported") ? ", imported" : "");
}

char *
report_json(const json_t *document)
{
	g_autofree char *text =
		json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(9));

	return g_strconcat(text, "\n", NULL);
}

char *
report_text(const json_t *document, Medium medium)
{
	g_autoptr(Page) page =
		page_new(streq(json_text_at(document, "kind"), "validate") ? MEDIUM_MAIL
																   : medium);

	report_findings(document, page);
	report_status(document, page);
	return page->medium == MEDIUM_MAIL ? mail_fold(page->text->str)
									   : g_strdup(page->text->str);
}
