/*
 * bisect.c
 *	  A bisect as text, fit for a bug report.
 */
#include <math.h>

#include "common/command.h"
#include "common/json.h"
#include "common/text.h"
#include "report/report.h"

/*
 * A SPEC as it is; a commit by the start of its id, and its subject if wanted.
 */
static char *
name_of(const json_t *document, const char *id, bool with_subject)
{
	const char *subject = json_text_at(
		json_object_get(json_object_get(document, "commits"), id), "subject");

	if (!json_text_at(document, "repo"))
		return g_strdup(id);
	return with_subject && subject
			   ? g_strdup_printf("%.12s \"%s\"", id, subject)
			   : g_strndup(id, 12);
}

static char *
size_of(const json_t *document, const json_t *test)
{
	g_autofree char *before = text_number(json_number_at(test, "value_before"));
	g_autofree char *after = text_number(json_number_at(test, "value_after"));
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s %s to %s", json_text_at(document, "metric"),
					before, after);
	if (!isnan(json_number_at(test, "high")))
		g_string_append_printf(
			text, ", speed %.4gx (95%% interval %.4g to %.4g)",
			json_number_at(test, "speed_ratio"), json_number_at(test, "low"),
			json_number_at(test, "high"));
	g_string_append_printf(text, ", in %.0f rounds",
						   json_number_at(test, "rounds"));
	return g_string_free(text, FALSE);
}

static void
add_change(const json_t *document, const json_t *change, GString *out)
{
	const char *kind = json_text_at(change, "kind");
	const char *way =
		streq(json_text_at(change, "verdict"), "slower") ? "Slower" : "Faster";
	g_autofree char *before =
		name_of(document, json_text_at(change, "before"), false);
	g_autofree char *first =
		name_of(document, json_text_at(change, "first"), streq(kind, "step"));
	g_autofree char *size = size_of(document, change);

	if (streq(kind, "slide"))
		paragraph(out, "",
				  "%s by degrees from %s to %s: no one step accounts for it.",
				  way, before, first);
	else if (streq(kind, "range"))
		paragraph(out, "",
				  "%s somewhere after %s, up to %s. What lies between could "
				  "not be tested, or was not searched.",
				  way, before, first);
	else
		paragraph(out, "", "%s at %s", way, first);
	if (streq(kind, "step") && json_text_at(change, "author"))
		paragraph(out, "    ", "by %s, %s", json_text_at(change, "author"),
				  json_text_at(change, "date"));
	paragraph(out, "    ", "against %s: %s", before, size);
	verbatim(out, "    ", json_text_at(change, "reproduce"));
	g_string_append_c(out, '\n');
}

static void
add_no_change(const json_t *document, GString *out)
{
	const char *verdict = json_text_at(document, "verdict");

	if (streq(verdict, "same"))
		paragraph(out, "", "No change: %s within %g%% of each other.",
				  json_object_get(document, "steps")
					  ? "neighbours, and the ends, are"
					  : "the ends are",
				  json_number_at(document, "margin"));
	else if (streq(verdict, "failed"))
		paragraph(out, "", "The ends could not be compared.");
	else
		paragraph(out, "", "The evidence is too weak to name a change.");
	g_string_append_c(out, '\n');
}

static void
add_steps(const json_t *document, GString *out)
{
	g_autoptr(Table) table = table_new("lllr");
	json_t *step;
	size_t i;

	table_row(table,
			  ARGV("from", "to", "is", "speed", "95% interval", "rounds"));
	json_array_foreach(json_object_get(document, "steps"), i, step)
	{
		table_row(table, ARGV(json_text_at(step, "before"),
							  json_text_at(step, "first"),
							  json_text_at(step, "verdict")));
		if (isnan(json_number_at(step, "high")))
			continue;
		table_printf(table, "%.4gx", json_number_at(step, "speed_ratio"));
		table_printf(table, "%.4g to %.4g", json_number_at(step, "low"),
					 json_number_at(step, "high"));
		table_number(table, json_number_at(step, "rounds"));
	}
	table_render(table, out);
	g_string_append_c(out, '\n');
}

void
report_bisect(const json_t *document, GString *out)
{
	const json_t *ends = json_object_get(document, "ends");
	const json_t *suspect = json_object_get(document, "suspect");
	g_autofree char *measuring =
		text_duration(json_number_at(document, "measuring_seconds"));
	g_autofree char *building =
		text_duration(json_number_at(document, "build_seconds"));
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(document, "changes"), i, item)
		add_change(document, item, out);
	if (i == 0)
		add_no_change(document, out);
	if (json_array_size(json_object_get(document, "steps")) > 0)
		add_steps(document, out);

	if (json_object_get(ends, "value_before"))
	{
		g_autofree char *size = size_of(document, ends);

		paragraph(out, "Ends: ", "%s: %s.", json_text_at(ends, "verdict"),
				  size);
	}
	if (suspect)
		paragraph(out, "",
				  "Not confirmed: the search last leant to somewhere after "
				  "%.12s, up to %.12s.",
				  json_text_at(suspect, "before"),
				  json_text_at(suspect, "first"));
	json_array_foreach(json_object_get(document, "untested"), i, item)
	{
		g_autofree char *name =
			name_of(document, json_text_at(item, "id"), true);
		const char *cause = json_text_at(item, "error");

		paragraph(out, "Not tested: ", "%s: %.*s", name,
				  (int) strcspn(cause, "\n"), cause);
	}
	if (!json_is_true(json_object_get(document, "finished")))
		paragraph(out, "",
				  "It was cut short. To go on: pgdyno bisect --resume %s",
				  json_text_at(document, "id"));
	report_warnings(document, out);

	g_string_append_c(out, '\n');
	paragraph(out, "",
			  "%s: %.0f of %.0f builds tried, in %.0f rounds; %s measuring and "
			  "%s building.",
			  json_text_at(document, "label"),
			  json_number_at(document, "builds"),
			  json_number_at(document, "candidates") + 1,
			  json_number_at(document, "rounds"), measuring, building);
	report_conditions(document, NULL, out);
}
