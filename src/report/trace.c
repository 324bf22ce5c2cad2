/*
 * trace.c
 *	  A recording of lock waits as text.
 */
#include "common/command.h"
#include "common/json.h"
#include "common/text.h"
#include "report/report.h"
#include "report/table.h"

#define SHOWN_PAIRS 5
#define QUERY_WIDTH 56

static void
add_totals(Table *table, const json_t *group)
{
	table_number(table, json_number_at(group, "waits"));
	table_number(table, json_number_at(group, "wait_time"));
	table_number(table, json_number_at(group, "max_wait_time"));
}

void
report_locks(const json_t *locks, GString *out)
{
	g_autoptr(Table) table = table_new("llr");
	json_t *lock;
	size_t i;

	table_row(table, ARGV("lock", "mode", "waits", "total ms", "longest ms"));
	json_array_foreach(locks, i, lock)
	{
		table_row(table,
				  ARGV(json_text_at(lock, "lock"), json_text_at(lock, "mode")));
		add_totals(table, lock);
	}
	if (json_array_size(locks) > 0)
		table_render(table, out);
	else
		paragraph(out, "", "No process waited for an LWLock.");
}

static void
add_party(GString *out, const char *lead, const json_t *pair,
		  const char *prefix)
{
	g_autofree char *type_key = g_strconcat(prefix, "backend_type", NULL);
	g_autofree char *query_key = g_strconcat(prefix, "query", NULL);
	g_autofree char *id_key = g_strconcat(prefix, "query_id", NULL);
	const char *query = json_text_at(pair, query_key);

	if (query)
	{
		bool cut = g_utf8_strlen(query, -1) > QUERY_WIDTH;
		g_autofree char *start =
			cut ? g_utf8_substring(query, 0, QUERY_WIDTH) : NULL;

		paragraph(out, lead, "%s%s", cut ? start : query, cut ? "..." : "");
	}
	else if (json_text_at(pair, id_key))
		paragraph(out, lead, "query id %s", json_text_at(pair, id_key));
	else
		paragraph(out, lead, "%s", json_text_at(pair, type_key));
}

static void
add_pairs(const json_t *pairs, GString *out)
{
	if (json_array_size(pairs) > 0)
		g_string_append(out, "\nWho waited behind whom:\n");
	for (size_t i = 0; i < MIN(json_array_size(pairs), SHOWN_PAIRS); i++)
	{
		const json_t *pair = json_array_get(pairs, i);
		g_autofree char *time = text_number(json_number_at(pair, "wait_time"));
		g_autofree char *waits = text_number(json_number_at(pair, "waits"));

		paragraph(out, "  ", "%s: %s ms in %s waits",
				  json_text_at(pair, "lock"), time, waits);
		add_party(out, "    waiter: ", pair, "");
		add_party(out, "    waker:  ", pair, "waker_");
	}
}

static void
add_pages(const json_t *pages, GString *out)
{
	g_autoptr(Table) table = table_new("lr");
	json_t *page;
	size_t i;

	if (json_array_size(pages) == 0)
		return;
	table_row(table, ARGV("relation", "fork", "block", "waits", "total ms",
						  "longest ms"));
	json_array_foreach(pages, i, page)
	{
		table_row(table, ARGV(json_text_at(page, "relation")));
		if (!json_text_at(page, "relation"))
			table_printf(table, "file %.0f/%.0f",
						 json_number_at(page, "reldatabase"),
						 json_number_at(page, "relfilenode"));
		table_number(table, json_number_at(page, "fork"));
		table_printf(table, "%.0f", json_number_at(page, "block"));
		add_totals(table, page);
	}
	g_string_append_c(out, '\n');
	table_render(table, out);
}

void
report_trace(const json_t *document, GString *out)
{
	g_autofree char *waits = text_number(json_number_at(document, "waits"));
	g_autofree char *lost = text_number(json_number_at(document, "lost"));
	g_autofree char *file = text_printable(json_text_at(document, "file"));

	paragraph(out, "", "%s LWLock waits in %.1f s on PostgreSQL %s; %s lost.",
			  waits, json_number_at(document, "seconds"),
			  json_text_at(document, "version"), lost);
	g_string_append_c(out, '\n');
	report_locks(json_object_get(document, "locks"), out);
	add_pairs(json_object_get(document, "pairs"), out);
	add_pages(json_object_get(document, "pages"), out);

	g_string_append_c(out, '\n');
	if (json_number_at(document, "lost") > 0)
		paragraph(out, "",
				  "Lost waits are in none of these figures. To lose none, "
				  "use --min-duration or --locks, or raise dyno.trace_buffer.");
	if (!json_is_true(json_object_get(document, "query_ids")))
		paragraph(out, "",
				  "compute_query_id is off, so no queries are named. "
				  "--query-ids turns it on while recording.");
	g_string_append_printf(out, "Open it in Perfetto: %s\n", file);
}
