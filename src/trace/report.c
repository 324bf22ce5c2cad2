/*
 * report.c
 *	  The report of a trace: the whole picture first, and then the LWLocks.
 */
#include "trace/report.h"

#include <math.h>

#include "common/json.h"
#include "common/text.h"
#include "report/parts.h"
#include "report/wait_shares.h"

#define SHOWN_PAIRS 5
#define HELD_LOCKS 3
#define QUERY_WIDTH 56

/* Of the sessions' time, what the waits in WAL insertion must take to show */
#define NOTABLE_WAL_SHARE 0.01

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

static double
session_milliseconds(const json_t *document)
{
	return 1000 * json_number_at(json_object_get(document, "sampled"),
								 "session_seconds");
}

/* A trace stored by an older version has no shares. */
static void
add_totals(Table *table, const json_t *group, double share)
{
	report_wait_totals(table, group);
	if (!isfinite(share))
		return;
	table_printf(table, "%.1f%%", 100 * share);
	table_plot(table, PLOT_SHARE, &share, 1);
}

static void
add_locks(const json_t *document, Writer *writer)
{
	const json_t *locks = json_object_get(document, "locks");
	bool has_shares = session_milliseconds(document) > 0;
	g_autoptr(Table) table = table_new("ll|r");
	json_t *lock;
	size_t i;

	if (json_array_size(locks) == 0)
		return;
	table_head(table, ARGV("lock", "mode", "waits", "total ms", "longest ms",
						   has_shares ? "share" : NULL));
	json_array_foreach(locks, i, lock)
	{
		table_row(table,
				  ARGV(json_text_at(lock, "lock"), json_text_at(lock, "mode")));
		add_totals(table, lock,
				   json_number_at(lock, "session_wait_time") /
					   session_milliseconds(document));
	}
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "Waits by lock. Times are summed over all processes.%s",
			  has_shares ? " The share is of the sessions' time, as above, but "
						   "from these exact waits."
						 : "");
	table_render(table, writer);
}

static void
add_wal_waits(const json_t *document, Writer *writer)
{
	const json_t *events = json_object_get(document, "wal_insert");
	g_autoptr(Table) table = table_new("lr");
	json_t *event;
	size_t i;

	if (!(json_number_at(json_array_get(events, 0), "wait_time") >
		  NOTABLE_WAL_SHARE * session_milliseconds(document)))
		return;
	table_head(table, ARGV("event", "waits", "total ms"));
	json_array_foreach(events, i, event)
	{
		table_row(table, ARGV(json_text_at(event, "event")));
		table_number(table, json_number_at(event, "count"));
		table_number(table, json_number_at(event, "wait_time"));
	}
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "What the waits for WAL were for, from pg_dyno_wal_insert. These "
			  "overlap:");
	table_render(table, writer);
}

/* Rows are whole relations, or else pages. */
static void
add_page_waits(const json_t *groups, bool by_page, Writer *writer)
{
	g_autoptr(Table) table = table_new("llr");
	const char *share =
		json_object_get(json_array_get(groups, 0), "share") ? "share" : NULL;
	json_t *group;
	size_t i;

	if (json_array_size(groups) == 0)
		return;
	table_head(table, by_page ? ARGV("relation", "fork", "block", "waits",
									 "total ms", "longest ms", share)
							  : ARGV("relation", "kind", "waits", "total ms",
									 "longest ms", share));
	json_array_foreach(groups, i, group)
	{
		table_row(table, ARGV(json_text_at(group, "relation")));
		if (!json_text_at(group, "relation"))
			table_printf(table, "file %.0f/%.0f",
						 json_number_at(group, "reldatabase"),
						 json_number_at(group, "relfilenode"));
		if (by_page)
		{
			add_fork(table, json_number_at(group, "fork"));
			table_printf(table, "%.0f", json_number_at(group, "block"));
		}
		else
			table_text(table, json_text_at(group, "kind"));
		add_totals(table, group, json_number_at(group, "share"));
	}
	writer_section(writer, NULL);
	paragraph(writer, "", "%s",
			  by_page
				  ? "The pages with the most time in waits for their "
					"BufferContent lock:"
				  : "Waits for BufferContent by relation. Here and by page, "
					"the share is of all the recorded waits for that lock.");
	table_render(table, writer);
}

/* Those that were waited for most, and then those that were held longest */
static json_t *
locks_that_matter(const json_t *document)
{
	json_t *chosen = json_object();
	json_t *item;
	size_t i;

	for (const char *const *list = ARGV("locks", "holds"); *list; list++)
		json_array_foreach(json_object_get(document, *list), i, item)
		{
			if (json_object_size(chosen) < HELD_LOCKS)
				json_put_flag(chosen, json_text_at(item, "lock"), true);
		}
	return chosen;
}

static void
add_site(Table *table, const json_t *site)
{
	const char *function = json_text_at(site, "function");
	const char *line = json_text_at(site, "line");
	const char *place = line ? line : json_text_at(site, "address");

	table_row(table, NULL);
	table_printf(table, "%s%s%s", function ? function : "",
				 function ? ", " : "",
				 place ? place : "outside the server's program");
	table_text(table, json_text_at(site, "mode"));
	table_number(table, json_number_at(site, "holds"));
	table_amount(table,
				 json_number_at(site, "hold_time") / 1000 /
					 json_number_at(site, "holds"),
				 "seconds");
	table_printf(table, "%.1f%%", 100 * json_number_at(site, "share"));
}

static void
add_holds(const json_t *document, Writer *writer)
{
	const json_t *sites = json_object_get(document, "holds");
	g_autoptr(json_t) locks = locks_that_matter(document);
	const char *lock;
	json_t *item;
	size_t i;

	if (!sites)
		return;
	writer_section(writer, NULL);
	paragraph(writer, "", "%s",
			  json_is_null(sites) ? "The holds are not known, because the "
									"counters were reset during the recording."
			  : json_array_size(sites) == 0
				  ? "None of the chosen locks was held."
				  : "Who held these locks. The share is of all the time for "
					"which that lock was held, including any in which its "
					"holder had no CPU.");
	json_object_foreach(json_array_size(sites) > 0 ? locks : NULL, lock, item)
	{
		g_autoptr(Table) table = table_new("llr");
		g_autofree char *heading = g_strconcat(lock, ", held by", NULL);

		table_head(table, ARGV(heading, "mode", "holds", "mean", "share"));
		json_array_foreach(sites, i, item)
		{
			if (streq(json_text_at(item, "lock"), lock))
				add_site(table, item);
		}
		table_keep_whole(table);
		writer_section(writer, NULL);
		table_render(table, writer);
	}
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

static void
add_gaps(const json_t *document, Writer *writer)
{
	const char *name;
	json_t *purpose;

	if (json_number_at(document, "lost") > 0)
		paragraph(writer, "",
				  "Lost waits were overwritten or reset in the server's buffer "
				  "before pgdyno could fetch them, and are not in these "
				  "figures. To lose fewer, use --min-duration or --locks, or "
				  "raise dyno.trace_buffer.");
	if (!json_flag_at(document, "query_ids") &&
		json_number_at(document, "waits") > 0)
		paragraph(
			writer, "",
			"No queries are named in the LWLock waits, because the server "
			"was not computing query ids. Add --query-ids to turn "
			"compute_query_id on during the recording.");
	json_object_foreach(json_object_get(document, "missing_hooks"), name,
						purpose)
	{
		if (text_matches("^(page_lock|wal_event|wal_spinlock)$", name))
			paragraph(writer, "",
					  "The server lacks pg_dyno's hook %s, for %s. The exact "
					  "figures leave that out.",
					  name, json_string_value(purpose));
	}
}

/*
 * An index has a new hot page every moment, and each has few of its waits.  So
 * the pages of the relation that matters most come first.
 */
static json_t *
pages_by_relation(const json_t *document)
{
	const json_t *first =
		json_array_get(json_object_get(document, "relations"), 0);
	json_t *pages = json_array();
	size_t leading = 0;
	json_t *page;
	size_t i;

	json_array_foreach(json_object_get(document, "pages"), i, page)
		json_array_insert(pages,
						  json_number_at(page, "relfilenode") ==
								  json_number_at(first, "relfilenode")
							  ? leading++
							  : i,
						  page);
	return pages;
}

static void
add_exact(const json_t *document, Writer *writer)
{
	g_autofree char *waits = text_number(json_number_at(document, "waits"));
	g_autofree char *lost = text_number(json_number_at(document, "lost"));
	g_autofree char *file = text_printable(json_text_at(document, "file"));
	g_autoptr(json_t) pages = pages_by_relation(document);
	g_autofree char *sentence = g_strdup_printf(
		"Recorded %s LWLock wait%s in %.3g s on PostgreSQL %s. The trace "
		"missed %s.",
		waits, streq(waits, "1") ? "" : "s",
		json_number_at(document, "seconds"), json_text_at(document, "version"),
		streq(lost, "0") ? "none" : lost);

	if (json_object_get(document, "sampled"))
		paragraph(writer, "", "%s", sentence);
	else
		writer_headline(writer, STYLE_PLAIN, "%s", sentence);
	add_filters(document, writer);
	add_locks(document, writer);
	add_wal_waits(document, writer);
	add_page_waits(json_object_get(document, "relations"), false, writer);
	add_page_waits(pages, true, writer);
	add_pairs(json_object_get(document, "pairs"), writer);
	add_holds(document, writer);

	writer_section(writer, NULL);
	add_gaps(document, writer);
	verbatim(writer, "To see each wait, open this file in Perfetto: ", file);
}

void
report_trace(const json_t *document, Writer *writer)
{
	const json_t *sampled = json_object_get(document, "sampled");
	g_autoptr(json_t) sides = json_pack("[O*]", sampled);

	if (sampled)
	{
		writer_headline(
			writer, STYLE_PLAIN, "%s",
			json_text_at(json_object_get(document, "bottleneck"), "text"));
		report_wait_shares(sides, writer);
		writer_section(writer, "LWLocks");
	}
	if (json_text_at(document, "only_sampled"))
		paragraph(writer, "",
				  "The server is PostgreSQL %s. Single LWLock waits were not "
				  "recorded, because %s.",
				  json_text_at(document, "version"),
				  json_text_at(document, "only_sampled"));
	else
		add_exact(document, writer);
	if (sampled && writer->format != WRITER_HTML)
		paragraph(writer, "", "For a timeline: pgdyno report %s -o trace.html",
				  json_text_at(document, "id"));
}
