/*
 * effort_report.c
 *	  The part of a search's report that says what was tried, and what was not.
 */
#include "search/effort_report.h"

#include "common/json.h"
#include "common/text.h"

#define SHOWN_UNREACHED 10

static const char *const oddities[][2] = {
	{"untimed", "Of those leads, the number that could not be timed at all"},
	{"dropped_leads",
	 "Leads that were dropped, because too many better ones were waiting"},
	{"too_costly",
	 "Statements that were not run, because A expected them to take too long"},
	{"refused_by_b", "Statements on which only B gave an ordinary error"},
	{"setup_failures",
	 "Statements of set-ups that were left out because only B "
	 "failed badly on them, or was too slow"}};

/* "what" says in the plural what the keys of "reached" are. */
static void
add_reach(json_t *reached, const char *what, Writer *writer)
{
	g_autoptr(GString) missed = g_string_new(NULL);
	size_t count = 0;
	const char *name;
	json_t *statements;

	json_object_foreach(reached, name, statements)
	{
		if (json_number_value(statements) == 0 && count++ < SHOWN_UNREACHED)
			g_string_append_printf(
				missed, "%s%s", count > 1 ? ", " : " No statement ran ", name);
	}
	if (json_object_size(reached) > 0)
		paragraph(writer, "", "%s that some statement ran: %zu of %zu.%s%s",
				  what, json_object_size(reached) - count,
				  json_object_size(reached), missed->str,
				  count > SHOWN_UNREACHED ? ", and more."
				  : count > 0			  ? "."
										  : "");
}

static void
add_steering(const json_t *document, Writer *writer)
{
	json_t *reached = json_object_get(document, "reached");

	if (json_object_size(reached) == 0)
		paragraph(writer, "",
				  "The search was not steered toward changed code%s.",
				  json_flag_at(document, "is_patch")
					  ? ""
					  : ", and followed only leads that seemed at least twice "
						"as slow");
	else if (json_is_false(json_object_get(document, "compares_only_reaching")))
		paragraph(writer, "",
				  "The patch also changes code outside functions, and it is "
				  "not known which statements ran that.");
	else
		paragraph(writer, "",
				  "Statements with the same plan on both sides were timed only "
				  "if they run a changed function.");
	add_reach(reached, "Changed functions", writer);
	add_reach(json_object_get(document, "reached_blocks"),
			  "Blocks with changed lines", writer);
}

static void
add_sources(const json_t *document, const json_t *tried, Writer *writer)
{
	const char *scripts = json_text_at(document, "scripts");

	if (json_number_at(tried, "batches") == 0)
		return;
	paragraph(writer, "",
			  "Besides generated SQL, it drew %.0f time%s from %.0f runs of "
			  "queries in the suite%s%s.%s",
			  json_number_at(tried, "script_batches"),
			  plural(json_number_at(tried, "script_batches")),
			  json_number_at(document, "script_batches"),
			  scripts ? " and in the regression scripts of " : "",
			  scripts ? scripts : "",
			  scripts ? "" : " No regression scripts could be used.");
	paragraph(writer, "",
			  "It drew %.0f time%s from %.0f group%s of A's own functions, "
			  "and varied a promising statement %.0f time%s.",
			  json_number_at(tried, "call_batches"),
			  plural(json_number_at(tried, "call_batches")),
			  json_number_at(document, "call_batches"),
			  plural(json_number_at(document, "call_batches")),
			  json_number_at(tried, "varied_batches"),
			  plural(json_number_at(tried, "varied_batches")));
}

void
report_search_effort(const json_t *document, Writer *writer)
{
	const json_t *tried = json_object_get(document, "tried");
	g_autofree char *screening =
		text_duration(json_number_at(tried, "screening_seconds"));
	g_autofree char *following =
		text_duration(json_number_at(tried, "following_seconds"));

	writer_section(writer, "What was tried");
	paragraph(
		writer, "",
		"With the seed %.0f, it tried %.0f statement%s in %s, on %.0f set%s "
		"of data. Both sides took %.0f, and planned %.0f of them differently. "
		"It ran %.0f, and %.0f again on larger data. The rows of %.0f were "
		"compared.",
		json_number_at(document, "seed"), json_number_at(tried, "statements"),
		plural(json_number_at(tried, "statements")), screening,
		json_number_at(tried, "batches"),
		plural(json_number_at(tried, "batches")),
		json_number_at(tried, "planned"),
		json_number_at(tried, "changed_plans"), json_number_at(tried, "ran"),
		json_number_at(tried, "grown"), json_number_at(tried, "rows_compared"));
	add_sources(document, tried, writer);
	add_steering(document, writer);
	paragraph(writer, "",
			  "That gave %.0f lead%s; those that look alike are followed only "
			  "once. It took %s to follow %.0f, of which %.0f did not hold up. "
			  "At the end it had %.0f still waiting.",
			  json_number_at(tried, "leads"),
			  plural(json_number_at(tried, "leads")), following,
			  json_number_at(tried, "followed"),
			  json_number_at(tried, "unconfirmed"),
			  json_number_at(document, "waiting"));
	for (size_t i = 0; i < G_N_ELEMENTS(oddities); i++)
		if (json_number_at(tried, oddities[i][0]) > 0)
			paragraph(writer, "", "%s: %.0f.", oddities[i][1],
					  json_number_at(tried, oddities[i][0]));
}
