/*
 * report.c
 *	  A recording of lock waits as text.
 */
#include "common/json.h"
#include "common/text.h"
#include "report/parts.h"

#define SHOWN_PAIRS 5
#define QUERY_WIDTH 56

static void
add_totals(Table *table, const json_t *group)
{
	table_number(table, json_number_at(group, "waits"));
	table_number(table, json_number_at(group, "wait_time"));
	table_number(table, json_number_at(group, "max_wait_time"));
	table_plot(table, PLOT_BAR, (double[]){json_number_at(group, "wait_time")},
			   1);
}

void
report_locks(const json_t *locks, Writer *writer)
{
	g_autoptr(Table) table = table_new("llr");
	json_t *lock;
	size_t i;

	table_head(table, ARGV("lock", "mode", "waits", "total ms", "longest ms"));
	json_array_foreach(locks, i, lock)
	{
		table_row(table,
				  ARGV(json_text_at(lock, "lock"), json_text_at(lock, "mode")));
		add_totals(table, lock);
	}
	if (json_array_size(locks) > 0)
		table_render(table, writer);
	else
		paragraph(writer, "", "No process waited for an LWLock.");
}

static void
add_process(Writer *writer, const char *lead, const json_t *pair,
			const char *prefix)
{
	g_autofree char *type_key = g_strconcat(prefix, "backend_type", NULL);
	g_autofree char *query_key = g_strconcat(prefix, "query", NULL);
	g_autofree char *id_key = g_strconcat(prefix, "query_id", NULL);
	const char *query = json_text_at(pair, query_key);

	if (query)
	{
		g_autofree char *start = text_shorten(query, QUERY_WIDTH);

		paragraph(writer, lead, "%s", start);
	}
	else if (json_text_at(pair, id_key))
		paragraph(writer, lead, "query id %s", json_text_at(pair, id_key));
	else
		paragraph(writer, lead, "%s", json_text_at(pair, type_key));
}

static void
add_pairs(const json_t *pairs, Writer *writer)
{
	if (json_array_size(pairs) > 0)
	{
		writer_section(writer, NULL);
		paragraph(writer, "", "Who waited behind whom:");
	}
	for (size_t i = 0; i < MIN(json_array_size(pairs), SHOWN_PAIRS); i++)
	{
		const json_t *pair = json_array_get(pairs, i);
		g_autofree char *time = text_number(json_number_at(pair, "wait_time"));
		g_autofree char *waits = text_number(json_number_at(pair, "waits"));

		paragraph(writer, "  ", "%s: %s ms in %s wait%s",
				  json_text_at(pair, "lock"), time, waits,
				  streq(waits, "1") ? "" : "s");
		add_process(writer, "    waiter: ", pair, "");
		add_process(writer, "    waker:  ", pair, "waker_");
	}
}

static void
add_pages(const json_t *pages, Writer *writer)
{
	g_autoptr(Table) table = table_new("lr");
	json_t *block;
	size_t i;

	if (json_array_size(pages) == 0)
		return;
	table_head(table, ARGV("relation", "fork", "block", "waits", "total ms",
						   "longest ms"));
	json_array_foreach(pages, i, block)
	{
		table_row(table, ARGV(json_text_at(block, "relation")));
		if (!json_text_at(block, "relation"))
			table_printf(table, "file %.0f/%.0f",
						 json_number_at(block, "reldatabase"),
						 json_number_at(block, "relfilenode"));
		table_number(table, json_number_at(block, "fork"));
		table_printf(table, "%.0f", json_number_at(block, "block"));
		add_totals(table, block);
	}
	writer_section(writer, NULL);
	table_render(table, writer);
}

void
report_trace(const json_t *document, Writer *writer)
{
	g_autofree char *waits = text_number(json_number_at(document, "waits"));
	g_autofree char *lost = text_number(json_number_at(document, "lost"));
	g_autofree char *file = text_printable(json_text_at(document, "file"));

	writer_headline(writer, STYLE_PLAIN,
					"%s LWLock wait%s in %.1f s on PostgreSQL %s; %s lost.",
					waits, streq(waits, "1") ? "" : "s",
					json_number_at(document, "seconds"),
					json_text_at(document, "version"), lost);
	writer_section(writer, NULL);
	report_locks(json_object_get(document, "locks"), writer);
	add_pairs(json_object_get(document, "pairs"), writer);
	add_pages(json_object_get(document, "pages"), writer);

	writer_section(writer, NULL);
	if (json_number_at(document, "lost") > 0)
		paragraph(writer, "",
				  "Lost waits are in none of these figures. To lose none, "
				  "use --min-duration or --locks, or raise dyno.trace_buffer.");
	if (!json_is_true(json_object_get(document, "query_ids")))
		paragraph(writer, "",
				  "compute_query_id is off, so no queries are named. "
				  "--query-ids turns it on while recording.");
	verbatim(writer, "Open it in Perfetto: ", file);
}
