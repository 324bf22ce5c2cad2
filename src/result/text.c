/*
 * text.c
 *	  Showing a result, of whatever kind.
 */
#include "result/text.h"

#include "common/json.h"
#include "report/mail.h"
#include "report/parts.h"

static const struct
{
	const char *kind;
	void (*render)(const json_t *document, Page *page);
} kinds[] = {{"bisect", report_bisect}, {"compare", report_compare},
			 {"replay", report_replay}, {"run", report_run},
			 {"trace", report_trace},	{"validate", report_validate}};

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
