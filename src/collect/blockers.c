/*
 * blockers.c
 *	  Who is behind the waits for heavyweight locks.
 *
 * pg_blocking_pids() and pg_locks stop the whole lock manager for a moment, so
 * each look takes only a few waiters, at random.  Most of a queue is blocked by
 * others who wait too, so we follow it to its head.
 */
#include "collect/blockers.h"

#include "common/json.h"

#define MOST_GROUPS 1000
#define TOP_GROUPS 20

/* Statements that differ only in their constants are one group. */
#define CONSTANT "$$'[^']*('|$)|-?\\m[0-9.]+$$"

/* Whoever waits for a row's writer may hold a tuple lock, which names it. */
static const char prepare_query[] =
	"PREPARE blockers AS WITH RECURSIVE"
	" activity AS MATERIALIZED ("
	"   SELECT pid, backend_type, state, wait_event_type, wait_event,"
	"          left(query, 200) AS query FROM pg_stat_get_activity(NULL)),"
	" waiters AS (SELECT * FROM activity WHERE wait_event_type = 'Lock'"
	"                AND backend_type = 'client backend'),"
	" chosen AS MATERIALIZED (SELECT * FROM waiters ORDER BY random() LIMIT 3),"
	" chain (waiter, pid, depth) AS ("
	"   SELECT pid, (pg_blocking_pids(pid))[1], 1 FROM chosen UNION ALL"
	"   SELECT waiter, (pg_blocking_pids(pid))[1], depth + 1 FROM chain"
	"    WHERE pid <> 0 AND depth < 20),"
	" heads AS (SELECT DISTINCT ON (waiter) waiter, pid FROM chain"
	"            WHERE pid IS NOT NULL ORDER BY waiter, depth DESC),"
	" relations AS MATERIALIZED ("
	"   SELECT l.pid, relation FROM pg_lock_status() l, pg_database d"
	"    WHERE datname = current_database() AND database IN (0, d.oid)"
	"      AND (locktype = 'tuple' OR NOT granted))"
	" SELECT 'Lock:' || w.wait_event AS event, w.query,"
	"        b.query AS blocker_query, b.state AS blocker_state,"
	"        CASE h.pid WHEN 0 THEN 'prepared transaction'"
	"          ELSE b.backend_type END AS blocker_type,"
	"        (SELECT regexp_replace(min(relation)::regclass::text,"
	"                               '^public[.]', '')"
	"           FROM relations WHERE pid = w.pid) AS relation,"
	"        regexp_replace(w.query, " CONSTANT ", '?', 'g') AS statement,"
	"        regexp_replace(b.query, " CONSTANT ", '?', 'g') AS other,"
	"        (SELECT count(*) FROM waiters)::float8 /"
	"          (SELECT count(*) FROM chosen) AS weight"
	"   FROM chosen w JOIN heads h ON waiter = w.pid"
	"        LEFT JOIN activity b ON b.pid = h.pid";

bool
blockers_prepare(PGconn *conn, GError **error)
{
	return sql_run(conn, prepare_query, error);
}

bool
blockers_sample(PGconn *conn, json_t *groups, GError **error)
{
	g_autoptr(json_t) rows = sql_prepared_rows(conn, "blockers", error);
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
	{
		g_autoptr(json_t) key = json_object();
		g_autofree char *name = NULL;

		json_copy_fields(key, row,
						 ARGV("event", "relation", "statement", "other",
							  "blocker_type", "blocker_state"));
		name = json_dumps(key, JSON_COMPACT);
		json_object_del(row, "other");
		if (json_object_get(groups, name))
			json_add_number(json_object_get(groups, name), "weight",
							json_number_at(row, "weight"));
		else if (json_object_size(groups) < MOST_GROUPS)
			json_object_set(groups, name, row);
	}
	return rows != NULL;
}

json_t *
blockers_top(json_t *groups, const json_t *shares)
{
	g_autoptr(json_t) weights = json_object();
	g_autoptr(json_t) all = json_array();
	const char *name;
	json_t *group;

	json_object_foreach(groups, name, group)
		json_add_number(weights, json_text_at(group, "event"),
						json_number_at(group, "weight"));
	json_object_foreach(groups, name, group)
	{
		const char *event = json_text_at(group, "event");
		json_t *copy = json_copy(group);

		json_put_number(copy, "share",
						json_number_value(json_object_get(shares, event)) *
							json_number_at(group, "weight") /
							json_number_at(weights, event));
		json_object_del(copy, "weight");
		json_array_append_new(all, copy);
	}
	return json_largest(all, "share", TOP_GROUPS);
}
