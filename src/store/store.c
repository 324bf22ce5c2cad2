/*
 * store.c
 *	  The SQLite file that keeps every result and sample.
 *
 * The format number is the file's user_version.  To change the schema, add a
 * step to migrations[]; never edit one that has been released.
 */
#include "store/store.h"

#include <sqlite3.h>

#include "common/console.h"
#include "common/home.h"
#include "common/json.h"
#include "store/records.h"

#define BUSY_TIMEOUT_MS 60000

static const char *const migrations[] = {
	"CREATE TABLE result ("
	"  number INTEGER PRIMARY KEY,"
	"  id TEXT NOT NULL UNIQUE,"
	"  kind TEXT NOT NULL,"
	"  created TEXT NOT NULL,"
	"  status TEXT NOT NULL,"
	"  error TEXT,"
	"  machine TEXT NOT NULL,"
	"  plan TEXT NOT NULL);"
	"CREATE TABLE cell ("
	"  result TEXT NOT NULL REFERENCES result (id),"
	"  cell INTEGER NOT NULL,"
	"  description TEXT NOT NULL,"
	"  PRIMARY KEY (result, cell));"
	"CREATE TABLE sample ("
	"  number INTEGER PRIMARY KEY,"
	"  result TEXT NOT NULL,"
	"  cell INTEGER NOT NULL,"
	"  round INTEGER NOT NULL,"
	"  side INTEGER NOT NULL,"
	"  taken TEXT NOT NULL,"
	"  metrics TEXT NOT NULL,"
	"  details TEXT NOT NULL,"
	"  UNIQUE (result, cell, round, side),"
	"  FOREIGN KEY (result, cell) REFERENCES cell);",

	"ALTER TABLE result ADD COLUMN imported TEXT;"
	"CREATE TABLE evidence ("
	"  number INTEGER PRIMARY KEY,"
	"  result TEXT NOT NULL,"
	"  cell INTEGER NOT NULL,"
	"  round INTEGER NOT NULL,"
	"  side INTEGER NOT NULL,"
	"  taken TEXT NOT NULL,"
	"  metrics TEXT NOT NULL,"
	"  details TEXT NOT NULL,"
	"  UNIQUE (result, cell, round, side),"
	"  FOREIGN KEY (result, cell) REFERENCES cell);",

	"CREATE TABLE summary ("
	"  result TEXT PRIMARY KEY REFERENCES result (id) ON DELETE CASCADE,"
	"  program TEXT NOT NULL,"
	"  entry TEXT NOT NULL);"
	"CREATE TRIGGER result_updated AFTER UPDATE ON result"
	"  BEGIN DELETE FROM summary WHERE result = NEW.id; END;"
	"CREATE TRIGGER cell_inserted AFTER INSERT ON cell"
	"  BEGIN DELETE FROM summary WHERE result = NEW.result; END;"
	"CREATE TRIGGER cell_updated AFTER UPDATE ON cell"
	"  BEGIN DELETE FROM summary WHERE result = NEW.result; END;"
	"CREATE TRIGGER sample_inserted AFTER INSERT ON sample"
	"  BEGIN DELETE FROM summary WHERE result = NEW.result; END;",
};

#define NOW "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')"

struct Store
{
	sqlite3 *db;
	char *path;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Is that why the last statement failed? */
static bool
is_read_only(const Store *store)
{
	int code = sqlite3_errcode(store->db);

	return code == SQLITE_READONLY || code == SQLITE_CANTOPEN;
}

static bool
fail_sqlite(const Store *store, GError **error)
{
	int code = sqlite3_errcode(store->db);

	fail(error, "could not use the result store \"%s\": %s", store->path,
		 sqlite3_errmsg(store->db));
	if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
		error_hint(error, "move it aside to start a new one; sqlite3's "
						  ".recover may save its results");
	else if (code == SQLITE_FULL && error)
		error_edit_fields(error)->full_disk = true;
	else if (is_read_only(store))
		error_hint(error, HOME_ADVICE);
	return false;
}

static bool
execute(const Store *store, const char *sql, GError **error)
{
	return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
		   fail_sqlite(store, error);
}

/*
 * Runs a statement with text parameters.  If it gives a row, the first column
 * goes to *answer.
 */
static bool
query(const Store *store, const char *sql, const char *const *params,
	  char **answer, GError **error)
{
	g_autoptr(sqlite3_stmt) statement = NULL;
	int status = sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL);

	for (int i = 0; status == SQLITE_OK && params && params[i]; i++)
		status =
			sqlite3_bind_text(statement, i + 1, params[i], -1, SQLITE_STATIC);
	if (status == SQLITE_OK)
		status = sqlite3_step(statement);
	if (status == SQLITE_ROW && answer)
		*answer = g_strdup((const char *) sqlite3_column_text(statement, 0));
	return status == SQLITE_ROW || status == SQLITE_DONE ||
		   fail_sqlite(store, error);
}

static bool
read_format(const Store *store, size_t *format, GError **error)
{
	g_autofree char *answer = NULL;

	if (!query(store, "PRAGMA user_version", NULL, &answer, error))
		return false;
	*format = g_ascii_strtoull(answer, NULL, 10);
	return format_check(store->path, (double) *format, G_N_ELEMENTS(migrations),
						error);
}

static bool
migrate(const Store *store, GError **error)
{
	g_autofree char *finish = g_strdup_printf(
		"PRAGMA user_version = %zu; COMMIT", G_N_ELEMENTS(migrations));
	size_t format;

	if (!read_format(store, &format, error))
		return false;
	if (format == G_N_ELEMENTS(migrations))
		return true;

	/* Look again under the lock: another pgdyno may have got there first. */
	if (!execute(store, "BEGIN IMMEDIATE", error) ||
		!read_format(store, &format, error))
		return false;
	for (; format < G_N_ELEMENTS(migrations); format++)
		if (!execute(store, migrations[format], error))
			return false;
	return execute(store, finish, error);
}

/*
 * An older store that we may not write is read through a temporary copy, which
 * is brought up to date and then refuses changes, as the file would.
 */
static bool
migrate_copy(Store *store, GError **error)
{
	sqlite3 *file = store->db;
	sqlite3_backup *backup = NULL;
	bool copied;

	sqlite3_exec(file, "ROLLBACK", NULL, NULL, NULL);
	if (sqlite3_open("", &store->db) == SQLITE_OK &&
		(backup = sqlite3_backup_init(store->db, "main", file, "main")))
		sqlite3_backup_step(backup, -1);
	copied = (backup && sqlite3_backup_finish(backup) == SQLITE_OK) ||
			 fail_sqlite(store, error);
	sqlite3_close(file);
	return copied && migrate(store, error) &&
		   execute(store, "PRAGMA query_only = ON", error);
}

Store *
store_open(GError **error)
{
	g_autofree char *home = home_dir(".", error);
	g_autoptr(Store) store = g_new0(Store, 1);
	g_autoptr(GError) problem = NULL;

	if (!home)
		return NULL;
	store->path = path_join(home, "results.db");
	if (sqlite3_open(store->path, &store->db) != SQLITE_OK)
	{
		fail_sqlite(store, error);
		return NULL;
	}
	sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
	if (!execute(store, "PRAGMA foreign_keys = ON", error))
		return NULL;
	if (migrate(store, &problem))
		return g_steal_pointer(&store);
	if (is_read_only(store))
		return migrate_copy(store, error) ? g_steal_pointer(&store) : NULL;
	g_propagate_error(error, g_steal_pointer(&problem));
	return NULL;
}

void
store_close(Store *store)
{
	sqlite3_close(store->db);
	g_free(store->path);
	g_free(store);
}

char *
store_new_id(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S");

	return g_strdup_printf("%s-%04x", stamp, g_random_int_range(0, 0x10000));
}

bool
store_begin(Store *store, json_t *result, GError **error)
{
	g_autofree char *id = store_new_id();
	g_autofree char *text = json_dumps(result, JSON_COMPACT);

	result_put(result, id, id);
	return execute(store, "BEGIN IMMEDIATE", error) &&
		   query(
			   store,
			   "INSERT INTO result (id, kind, created, status, machine, plan)"
			   " VALUES (?1, json_extract(?2, '$.kind'), " NOW ", 'unfinished',"
			   "   json_extract(?2, '$.machine'), json_extract(?2, '$.plan'))",
			   ARGV(id, text), NULL, error) &&
		   query(store,
				 "INSERT INTO cell"
				 " SELECT ?1, key, value FROM json_each(?2, '$.cells')",
				 ARGV(id, text), NULL, error) &&
		   execute(store, "COMMIT", error);
}

static bool
change_cell(Store *store, const char *sql, const char *id, int cell,
			const json_t *value, GError **error)
{
	g_autofree char *number = g_strdup_printf("%d", cell);
	g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);

	return query(store, sql, ARGV(id, number, text), NULL, error);
}

bool
store_add_samples(Store *store, const char *id, int cell, const char *table,
				  const json_t *samples, GError **error)
{
	g_autofree char *sql = g_strdup_printf(
		"INSERT INTO %s (result, cell, round, side, taken, metrics, details)"
		" SELECT ?1, ?2, json_extract(value, '$.round'),"
		"   json_extract(value, '$.side'),"
		"   coalesce(json_extract(value, '$.taken'), %s),"
		"   json_extract(value, '$.metrics'),"
		"   json_extract(value, '$.details')"
		" FROM json_each(?3)",
		table, NOW);

	return change_cell(store, sql, id, cell, samples, error);
}

bool
store_update_cell(const StoredCell *cell, GError **error)
{
	g_autoptr(json_t) description = json_copy(cell->record);

	json_object_del(description, "samples");
	json_object_del(description, "evidence");
	return !cell->id ||
		   change_cell(
			   cell->store,
			   "INSERT INTO cell VALUES (?1, ?2, ?3)"
			   " ON CONFLICT (result, cell) DO UPDATE SET description = ?3",
			   cell->id, cell->number, description, error);
}

bool
store_add_cells(Store *store, const char *id, int first, const json_t *cells,
				GError **error)
{
	return change_cell(
		store, "INSERT INTO cell SELECT ?1, ?2 + key, value FROM json_each(?3)",
		id, first, cells, error);
}

static bool
put_cell(const StoredCell *cell, GError **error)
{
	return store_update_cell(cell, error) &&
		   store_add_samples(cell->store, cell->id, cell->number, STORE_SAMPLES,
							 cell_get(cell->record, samples), error) &&
		   store_add_samples(cell->store, cell->id, cell->number,
							 STORE_EVIDENCE, cell_get(cell->record, evidence),
							 error);
}

bool
store_fill_cell(const StoredCell *cell, GError **error)
{
	g_autofree char *number = g_strdup_printf("%d", cell->number);
	g_autofree char *job = NULL;

	return execute(cell->store, "BEGIN IMMEDIATE", error) &&
		   query(cell->store,
				 "SELECT json_extract(description, '$.job') FROM cell"
				 " WHERE result = ?1 AND cell = ?2",
				 ARGV(cell->id, number), &job, error) &&
		   (job || put_cell(cell, error)) &&
		   execute(cell->store, "COMMIT", error);
}

bool
store_set_machine(Store *store, const char *id, const json_t *machine,
				  GError **error)
{
	g_autofree char *text = json_dumps(machine, JSON_COMPACT);

	return query(store, "UPDATE result SET machine = ?2 WHERE id = ?1",
				 ARGV(id, text), NULL, error);
}

bool
store_set_definition(Store *store, const char *id, const json_t *definition,
					 GError **error)
{
	g_autofree char *text = json_dumps(definition, JSON_COMPACT);

	return query(store, "UPDATE result SET plan = ?2 WHERE id = ?1",
				 ARGV(id, text), NULL, error);
}

bool
store_import(Store *store, const json_t *result, GError **error)
{
	g_autoptr(json_t) head = json_copy((json_t *) result);
	g_autofree char *text = NULL;
	json_t *cell;
	size_t i;

	json_object_del(head, "cells");
	text = json_dumps(head, JSON_COMPACT);
	if (!execute(store, "BEGIN IMMEDIATE", error) ||
		!query(store,
			   "INSERT INTO result"
			   "  (id, kind, created, status, error, machine, plan, imported)"
			   " VALUES (json_extract(?1, '$.id'), json_extract(?1, '$.kind'),"
			   "   json_extract(?1, '$.created'), json_extract(?1, '$.status'),"
			   "   json_extract(?1, '$.error'), json_extract(?1, '$.machine'),"
			   "   json_extract(?1, '$.plan'), " NOW ")",
			   ARGV(text), NULL, error))
		return false;
	json_array_foreach(result_get(result, cells), i, cell)
	{
		if (!put_cell(
				&(StoredCell){store, result_get(result, id), (int) i, cell},
				error))
			return false;
	}
	return execute(store, "COMMIT", error);
}

bool
store_finish(Store *store, const char *id, const json_t *definition,
			 const GError *cause, GError **error)
{
	const char *status = !cause						 ? "complete"
						 : error_is_interrupt(cause) ? "interrupted"
													 : "failed";
	g_autofree char *text = json_dumps(definition, JSON_COMPACT);
	g_autofree char *whole = cause ? error_text(cause) : NULL;
	g_autofree char *message = whole ? g_utf8_make_valid(whole, -1) : NULL;

	return query(store,
				 "UPDATE result SET status = ?2, plan = ?3, error = ?4"
				 " WHERE id = ?1",
				 ARGV(id, status, text, message), NULL, error);
}

bool
store_make_latest(Store *store, const char *id, GError **error)
{
	return query(
		store,
		"UPDATE result SET number = (SELECT max(number) + 1 FROM result)"
		" WHERE id = ?1",
		ARGV(id), NULL, error);
}

/* Our results whose definitions have the fields of ?1 */
#define LIKE_FIRST                                                             \
	" imported IS NULL AND NOT EXISTS (SELECT 1 FROM json_each(?1) AS field"   \
	"   WHERE field.value IS NOT json_extract(plan, field.fullkey))"

#define PRUNED                                                                 \
	" IN (SELECT id FROM result WHERE" LIKE_FIRST                              \
	"   ORDER BY number DESC LIMIT -1 OFFSET ?2)"

bool
store_prune(Store *store, const json_t *like, int kept, GError **error)
{
	g_autofree char *fields = json_dumps(like, JSON_COMPACT);
	g_autofree char *count = g_strdup_printf("%d", kept);

	if (!execute(store, "BEGIN IMMEDIATE", error))
		return false;
	for (const char *const *sql =
			 ARGV("DELETE FROM " STORE_SAMPLES " WHERE result" PRUNED,
				  "DELETE FROM " STORE_EVIDENCE " WHERE result" PRUNED,
				  "DELETE FROM cell WHERE result" PRUNED,
				  "DELETE FROM result WHERE id" PRUNED);
		 *sql; sql++)
		if (!query(store, *sql, ARGV(fields, count), NULL, error))
			return false;
	return execute(store, "COMMIT", error);
}

static char *
resolve_id(const Store *store, const char *prefix, GError **error)
{
	g_autofree char *ids = NULL;

	if (!query(store,
			   "SELECT group_concat(id, ', ') FROM"
			   " (SELECT id FROM result WHERE ?1 IS NULL OR instr(id, ?1) = 1"
			   "  ORDER BY number DESC LIMIT CASE WHEN ?1 IS NULL THEN 1 ELSE "
			   "3 END)",
			   ARGV(prefix), &ids, error))
		return NULL;
	if (!ids && !prefix)
	{
		refuse(error, "there are no results yet");
		error_hint(error, "try: pgdyno replay copy-ring");
	}
	else if (!ids)
	{
		refuse(error, "there is no result \"%s\" in \"%s\"", prefix,
			   store->path);
		error_hint(error, "\"pgdyno list\" shows those that there are");
	}
	else if (strchr(ids, ','))
		refuse(error, "\"%s\" starts the ids of several results, such as %s",
			   prefix, ids);
	else
		return g_steal_pointer(&ids);
	return NULL;
}

#define SAMPLES_IN(table, details)                                             \
	"(SELECT json_group_array(json_object('round', round, 'side', side,"       \
	"   'taken', taken, 'metrics', json(metrics), 'details', " details "))"    \
	"  FROM (SELECT * FROM " table " WHERE result = ?1 AND cell = cells.cell"  \
	"         ORDER BY round, side))"

#define RESULT_WITH(cell)                                                      \
	"SELECT json_object('id', id, 'kind', kind, 'created', created,"           \
	"  'status', status, 'error', error, 'imported', imported,"                \
	"  'machine', json(machine), 'plan', json(plan), 'cells',"                 \
	"  (SELECT json_group_array(" cell ")"                                     \
	"     FROM (SELECT * FROM cell WHERE result = ?1 ORDER BY cell)"           \
	"       AS cells))"                                                        \
	" FROM result WHERE id = ?1"

#define WHOLE_SAMPLES SAMPLES_IN(STORE_SAMPLES, "json(details)")
#define WHOLE_EVIDENCE SAMPLES_IN(STORE_EVIDENCE, "json(details)")
#define BRIEF_SAMPLES SAMPLES_IN(STORE_SAMPLES, "json_object()")

#define WHOLE_CELL                                                             \
	"json_set(description, '$.samples', " WHOLE_SAMPLES                        \
	", '$.evidence', " WHOLE_EVIDENCE ")"
#define BRIEF_CELL                                                             \
	"json_set(json_remove(description, '$.plans', '$.sides[0].in_effect',"     \
	"  '$.sides[1].in_effect'), '$.samples', " BRIEF_SAMPLES ")"

static json_t *
load(Store *store, const char *sql, const char *id, GError **error)
{
	g_autofree char *text = NULL;
	json_t *result;

	if (!query(store, sql, ARGV(id), &text, error))
		return NULL;
	if (!(result = json_loads(text, 0, NULL)))
		fail(error, "the result %s in \"%s\" is damaged", id, store->path);
	return result;
}

json_t *
store_load(Store *store, const char *id, GError **error)
{
	g_autofree char *full_id = resolve_id(store, id, error);

	return full_id ? load(store, RESULT_WITH(WHOLE_CELL), full_id, error)
				   : NULL;
}

json_t *
store_load_brief(Store *store, const char *id, GError **error)
{
	return load(store, RESULT_WITH(BRIEF_CELL), id, error);
}

json_t *
store_list(Store *store, int limit, const char *program, GError **error)
{
	g_autofree char *most = g_strdup_printf("%d", limit > 0 ? limit : -1);
	g_autofree char *text = NULL;
	json_t *rows;

	if (!query(store,
			   "SELECT json_group_array(CASE WHEN json_valid(entry)"
			   "   THEN json(entry) ELSE id END)"
			   " FROM (SELECT id, entry FROM result"
			   "   LEFT JOIN summary ON summary.result = id AND program = ?2"
			   "   ORDER BY number DESC LIMIT ?1)",
			   ARGV(most, program), &text, error))
		return NULL;
	if (!(rows = json_loads(text, 0, NULL)))
		fail(error, "the list of results in \"%s\" is damaged", store->path);
	return rows;
}

bool
store_put_summaries(Store *store, const char *program, const json_t *entries,
					GError **error)
{
	g_autofree char *text = json_dumps(entries, JSON_COMPACT);

	return query(
		store,
		"REPLACE INTO summary"
		" SELECT result.id, ?1, json_extract(value, '$.entry')"
		" FROM json_each(?2) CROSS JOIN result"
		"   ON result.id = json_extract(value, '$.entry.id')"
		" WHERE status = json_extract(value, '$.entry.status')"
		"   AND json_extract(value, '$.samples') ="
		"     (SELECT count(*) FROM sample WHERE sample.result = result.id)",
		ARGV(program, text), NULL, error);
}

json_t *
store_unmeasured(Store *store, const char *kind, json_t *machine,
				 json_t *definition, GError **error)
{
	g_autoptr(json_t) result =
		json_pack("{s:s, s:o, s:O, s:[]}", "kind", kind, "machine", machine,
				  "plan", definition, "cells");

	if (*error)
	{
		if (store_begin(store, result, NULL) &&
			store_finish(store, result_get(result, id), definition, *error,
						 NULL))
			console_note("what was found so far is kept: pgdyno report %s",
						 result_get(result, id));
		return NULL;
	}
	return store_begin(store, result, error) &&
				   store_finish(store, result_get(result, id), definition, NULL,
								error)
			   ? store_load(store, result_get(result, id), error)
			   : NULL;
}

bool
store_load_latest(Store *store, const char *kind, const json_t *like,
				  json_t **result, GError **error)
{
	g_autofree char *fields = json_dumps(like, JSON_COMPACT);
	g_autofree char *id = NULL;

	*result = NULL;
	return query(store,
				 "SELECT id FROM result"
				 " WHERE kind = coalesce(?2, kind) AND" LIKE_FIRST
				 " ORDER BY number DESC LIMIT 1",
				 ARGV(fields, kind), &id, error) &&
		   (!id || (*result = store_load(store, id, error)));
}
