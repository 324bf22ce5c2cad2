/*
 * text.c
 *	  Showing a result, of whatever kind.
 */
#include "result/text.h"

#include "common/json.h"
#include "report/mail.h"
#include "result/kinds.h"

void
report_findings(const json_t *document, Writer *writer)
{
	if (json_is_true(json_object_get(document, "meaningless")))
		writer_headline(
			writer, STYLE_WORSE,
			"The machine is emulated, so these times are meaningless.");
	result_kind(document, NULL)->report(document, writer);
}

void
report_status(const json_t *document, Writer *writer)
{
	const char *status = json_text_at(document, "status");
	const char *cause = json_text_at(document, "error");

	writer_section(writer, NULL);
	if (streq(status, "failed") && cause)
		paragraph(writer, "", "Measuring failed: %.*s",
				  (int) strcspn(cause, "\n"), cause);
	paragraph(writer, "", "Result %s%s%s%s", json_text_at(document, "id"),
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
report_text(const json_t *document, WriterFormat format)
{
	g_autoptr(Writer) writer =
		writer_new(result_kind(document, NULL)->is_mail ? WRITER_MAIL : format);

	report_findings(document, writer);
	report_status(document, writer);
	return writer->format == WRITER_MAIL ? mail_fold(writer->text->str)
										 : g_strdup(writer->text->str);
}
