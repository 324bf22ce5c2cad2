/*
 * disk_totals.c
 *	  Totals of waits, with more groups than memory may hold.
 *
 * A load that inserts meets new pages for as long as it runs, and any of them
 * may yet turn out to be among the largest.  So none is dropped: whenever
 * there are many totals in memory, they are added to a temporary SQLite
 * database.  Its cache has a fixed size, and its file is removed when we exit.
 */
#include "trace/disk_totals.h"

#include <sqlite3.h>

#include "collect/wait_totals.h"
#include "common/json.h"

#define GROUPS_IN_MEMORY 2000

struct DiskTotals
{
	json_t *recent;
	sqlite3 *db; /* NULL until it is needed */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

DiskTotals *
disk_totals_new(void)
{
	DiskTotals *totals = g_new0(DiskTotals, 1);

	totals->recent = json_object();
	return totals;
}

void
disk_totals_free(DiskTotals *totals)
{
	json_decref(totals->recent);
	sqlite3_close(totals->db);
	g_free(totals);
}

static bool
fail_sqlite(const DiskTotals *totals, GError **error)
{
	return fail(error, "could not add up the waits in a temporary file: %s",
				sqlite3_errmsg(totals->db)) ||
		   error_hint(error, "set TMPDIR to a directory that has free space");
}

static bool
open_database(DiskTotals *totals)
{
	return sqlite3_open("", &totals->db) == SQLITE_OK &&
		   sqlite3_exec(totals->db,
						"CREATE TABLE totals (name TEXT PRIMARY KEY, waits, "
						"wait_time, max_wait_time)",
						NULL, NULL, NULL) == SQLITE_OK;
}

static bool
flush(DiskTotals *totals, GError **error)
{
	/* Without a WHERE, SQLite would take the ON for part of a join. */
	const char *sql =
		"INSERT INTO totals"
		" SELECT key, json_extract(value, '$.waits'),"
		"   json_extract(value, '$.wait_time'),"
		"   json_extract(value, '$.max_wait_time')"
		" FROM json_each(?1) WHERE true"
		" ON CONFLICT (name) DO UPDATE SET waits = waits + excluded.waits,"
		"   wait_time = wait_time + excluded.wait_time,"
		"   max_wait_time = max(max_wait_time, excluded.max_wait_time)";
	g_autofree char *groups = json_dumps(totals->recent, JSON_COMPACT);
	g_autoptr(sqlite3_stmt) insert = NULL;

	json_object_clear(totals->recent);
	return ((totals->db || open_database(totals)) &&
			sqlite3_prepare_v2(totals->db, sql, -1, &insert, NULL) ==
				SQLITE_OK &&
			sqlite3_bind_text(insert, 1, groups, -1, SQLITE_STATIC) ==
				SQLITE_OK &&
			sqlite3_step(insert) == SQLITE_DONE) ||
		   fail_sqlite(totals, error);
}

bool
disk_totals_add(DiskTotals *totals, const json_t *wait, const char *const *keys,
				GError **error)
{
	wait_totals_add(totals->recent, wait, keys);
	return json_object_size(totals->recent) < GROUPS_IN_MEMORY ||
		   flush(totals, error);
}

/* A group's name is the JSON of its keys. */
static json_t *
group_of(sqlite3_stmt *row)
{
	json_t *group =
		json_loads((const char *) sqlite3_column_text(row, 0), 0, NULL);

	for (int i = 1; i < sqlite3_column_count(row); i++)
		json_put_number(group, sqlite3_column_name(row, i),
						sqlite3_column_double(row, i));
	return group;
}

json_t *
disk_totals_top(DiskTotals *totals, size_t limit, GError **error)
{
	g_autoptr(json_t) top = json_array();
	g_autoptr(sqlite3_stmt) rows = NULL;
	int status;

	if (!totals->db)
		return wait_totals_top(totals->recent, limit);
	if (!flush(totals, error))
		return NULL;
	status = sqlite3_prepare_v2(
		totals->db, "SELECT * FROM totals ORDER BY wait_time DESC LIMIT ?1", -1,
		&rows, NULL);
	if (status == SQLITE_OK)
		status = sqlite3_bind_int64(rows, 1, (sqlite3_int64) limit);
	if (status == SQLITE_OK)
		while ((status = sqlite3_step(rows)) == SQLITE_ROW)
			json_array_append_new(top, group_of(rows));
	if (status == SQLITE_DONE)
		return g_steal_pointer(&top);
	fail_sqlite(totals, error);
	return NULL;
}
