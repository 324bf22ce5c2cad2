/*
 * report.c
 *	  A recording of lock waits as text.
 */
#include "trace/report.h"

#include "common/json.h"
#include "common/text.h"
#include "report/parts.h"

#define SHOWN_PAIRS 5
#define QUERY_WIDTH 56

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
		paragraph(writer, "",
				  "Waits by waiter and waker. The waker is the process that "
				  "ended the wait, usually by releasing the lock.");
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

/* By the names that pg_relation_size() takes */
static void
add_fork(Table *table, double fork)
{
	static const char *const names[] = {"main", "fsm", "vm", "init"};

	if (fork >= 0 && fork < G_N_ELEMENTS(names))
		table_text(table, names[(int) fork]);
	else
		table_number(table, fork);
}

static void
add_pages(const json_t *pages, Writer *writer)
{
	g_autoptr(Table) table = table_new("llr");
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
		add_fork(table, json_number_at(block, "fork"));
		table_printf(table, "%.0f", json_number_at(block, "block"));
		report_wait_totals(table, block);
	}
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"The pages with the most time in waits for their BufferContent lock:");
	table_render(table, writer);
}

/* Traces stored by older versions do not say how they were filtered. */
static void
add_filters(const json_t *document, Writer *writer)
{
	const char *locks = json_text_at(document, "only_locks");
	double shortest = json_number_at(document, "min_duration");

	if (locks)
		paragraph(writer, "", "Only waits for these locks were recorded: %s.",
				  locks);
	if (shortest > 0)
		paragraph(writer, "", "Waits shorter than %.10g ms were not recorded.",
				  shortest);
}

void
report_trace(const json_t *document, Writer *writer)
{
	g_autofree char *waits = text_number(json_number_at(document, "waits"));
	g_autofree char *lost = text_number(json_number_at(document, "lost"));
	g_autofree char *file = text_printable(json_text_at(document, "file"));

	writer_headline(writer, STYLE_PLAIN,
					"Recorded %s LWLock wait%s in %.3g s on PostgreSQL %s. The "
					"trace missed %s.",
					waits, streq(waits, "1") ? "" : "s",
					json_number_at(document, "seconds"),
					json_text_at(document, "version"),
					streq(lost, "0") ? "none" : lost);
	add_filters(document, writer);
	if (json_array_size(json_object_get(document, "locks")) > 0)
	{
		writer_section(writer, NULL);
		paragraph(writer, "",
				  "Waits by lock. Times are summed over all processes.");
		report_locks(json_object_get(document, "locks"), writer);
	}
	add_pairs(json_object_get(document, "pairs"), writer);
	add_pages(json_object_get(document, "pages"), writer);

	writer_section(writer, NULL);
	if (json_number_at(document, "lost") > 0)
		paragraph(writer, "",
				  "Lost waits were overwritten or reset in the server's buffer "
				  "before pgdyno could fetch them, and are not in these "
				  "figures. To lose fewer, use --min-duration or --locks, or "
				  "raise dyno.trace_buffer.");
	if (!json_is_true(json_object_get(document, "query_ids")))
		paragraph(writer, "",
				  "No queries are named, because the server was not computing "
				  "query ids. Add --query-ids to turn compute_query_id on "
				  "during the recording.");
	verbatim(writer, "To see each wait, open this file in Perfetto: ", file);
}
