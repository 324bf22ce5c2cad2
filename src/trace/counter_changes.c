/*
 * counter_changes.c
 *	  What pg_dyno's counters gained during a trace: WAL waits, and lock holds.
 *
 * They are read twice and never reset, since others may be reading them too.
 */
#include "trace/counter_changes.h"

#include <sys/stat.h>

#include "common/command.h"
#include "common/json.h"
#include "common/text.h"

#define SITES_PER_LOCK 5

/* In each, "key" identifies a row, and every number is a running total. */
static const char wal_query[] =
	"SELECT event AS key, event, sum(count) AS count,"
	"       sum(wait_time) AS wait_time"
	"  FROM @schema@.pg_dyno_wal_insert WHERE wait_time IS NOT NULL"
	" GROUP BY event";

static const char holds_query[] =
	"SELECT concat_ws(' ', lock, mode, address) AS key, mode, address,"
	"       coalesce(lock, 'other') AS lock,"
	"       min(function) AS function, sum(holds) AS holds,"
	"       sum(hold_time) AS hold_time"
	"  FROM @schema@.pg_dyno_lwlock_holds h GROUP BY h.lock, mode, address";

json_t *
counter_changes_read(const TraceSession *session, bool holds, GError **error)
{
	g_autoptr(json_t) reading = json_object();

	if ((!json_object_get(session->missing_hooks, "wal_event") &&
		 json_object_set_new(
			 reading, "wal_insert",
			 trace_session_ask(session, wal_query, NULL, error)) != 0) ||
		(holds && json_object_set_new(reading, "holds",
									  trace_session_ask(session, holds_query,
														NULL, error)) != 0))
		return NULL;
	return g_steal_pointer(&reading);
}

/* The rows whose "time" grew, largest first.  NULL if there was a reset. */
static json_t *
gains(const json_t *before, const json_t *after, const char *count,
	  const char *time)
{
	g_autoptr(json_t) by_key = json_object();
	g_autoptr(json_t) grown = json_array();
	const char *key;
	json_t *row;
	size_t i;

	json_array_foreach(after, i, row)
		json_object_set_new(by_key, json_text_at(row, "key"), json_copy(row));
	json_array_foreach(before, i, row)
	{
		json_t *later = json_object_get(by_key, json_text_at(row, "key"));

		if (!later || json_number_at(later, count) < json_number_at(row, count))
			return NULL;
		json_add_number(later, count, -json_number_at(row, count));
		json_add_number(later, time, -json_number_at(row, time));
	}
	json_object_foreach(by_key, key, row)
	{
		json_object_del(row, "key");
		if (json_number_at(row, count) > 0)
			json_array_append(grown, row);
	}
	return after ? json_largest(grown, time, json_array_size(grown)) : NULL;
}

static json_t *
longest_of_each_lock(const json_t *sites)
{
	g_autoptr(json_t) totals = json_object();
	g_autoptr(json_t) counts = json_object();
	json_t *kept = json_array();
	json_t *site;
	size_t i;

	json_array_foreach(sites, i, site)
		json_add_number(totals, json_text_at(site, "lock"),
						json_number_at(site, "hold_time"));
	json_array_foreach(sites, i, site)
	{
		const char *lock = json_text_at(site, "lock");

		json_add_number(counts, lock, 1);
		json_put_number(site, "share",
						json_number_at(site, "hold_time") /
							json_number_at(totals, lock));
		json_put_text(site, "line", NULL);
		if (json_number_at(counts, lock) <= SITES_PER_LOCK)
			json_array_append(kept, site);
	}
	return kept;
}

/* Left NULL unless the file is here, and has not been installed anew since. */
static bool
find_program(const TraceSession *session, char **program, GError **error)
{
	g_autoptr(json_t) rows = sql_rows(
		session->conn,
		"SELECT setting || '/postgres' AS path,"
		"       extract(epoch FROM pg_postmaster_start_time()) AS started"
		"  FROM pg_config WHERE name = 'BINDIR'",
		NULL, error);
	const json_t *row = json_array_get(rows, 0);
	struct stat status;

	if (row && session->postmaster > 0 &&
		stat(json_text_at(row, "path"), &status) == 0 &&
		(double) status.st_mtime <= json_number_at(row, "started"))
		*program = g_strdup(json_text_at(row, "path"));
	return rows != NULL;
}

/* The server itself can name neither lines nor static functions. */
static void
add_lines(const char *program, json_t *sites)
{
	g_autoptr(GPtrArray) args = strlist_new(
		ARGV("addr2line", "--functions", "--basenames", "--exe", program));
	g_autofree char *output = NULL;
	g_auto(GStrv) lines = NULL;
	json_t *site;
	size_t i;

	json_array_foreach(sites, i, site)
	{
		const char *address = json_text_at(site, "address");

		strlist_add(
			args,
			ARGV(text_matches("^0x[0-9a-f]+\\z", address) ? address : "0"));
	}
	output =
		json_array_size(sites) > 0 ? command_ask(strlist_vector(args)) : NULL;
	lines = g_strsplit(output ? output : "", "\n", -1);
	if (g_strv_length(lines) != 2 * json_array_size(sites))
		return;
	json_array_foreach(sites, i, site)
	{
		g_autofree char *line =
			text_capture("^([^?]+:[1-9]\\d*)", lines[2 * i + 1]);

		if (!line || !json_text_at(site, "address"))
			continue;
		json_put_text(site, "function", lines[2 * i]);
		json_put_text(site, "line", line);
	}
}

bool
counter_changes_summarise(const TraceSession *session, const json_t *before,
						  const json_t *after, json_t *summary, GError **error)
{
	g_autoptr(json_t) wal =
		gains(json_object_get(before, "wal_insert"),
			  json_object_get(after, "wal_insert"), "count", "wait_time");
	g_autoptr(json_t) holds =
		gains(json_object_get(before, "holds"), json_object_get(after, "holds"),
			  "holds", "hold_time");
	g_autoptr(json_t) sites = holds ? longest_of_each_lock(holds) : NULL;
	g_autofree char *program = NULL;

	if (sites && !find_program(session, &program, error))
		return false;
	if (program)
		add_lines(program, sites);
	json_object_set(summary, "wal_insert", wal ? wal : json_null());
	if (json_object_get(after, "holds"))
		json_object_set(summary, "holds", sites ? sites : json_null());
	return true;
}
