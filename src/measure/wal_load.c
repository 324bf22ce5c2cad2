/*
 * wal_load.c
 *	  The WAL of a fixed load, which each build writes once.
 *
 * One build cannot read another's WAL in general, and a patch may change what
 * is logged.  So each runs the same transactions, from the same seed, and then
 * reads its own.
 */
#include "measure/wal_load.h"

#include "cluster/server.h"
#include "cluster/standby.h"
#include "common/console.h"
#include "common/json.h"
#include "common/mirror.h"
#include "common/sandbox.h"
#include "driver/driver.h"
#include "measure/cell_run.h"

#define SCRIPT_SEED 1

/* In the dataset's directory */
#define BYTES_FILE "wal_bytes"

#define POSITION                                                               \
	"SELECT pg_current_wal_insert_lsn() - '0/0' AS lsn,"                       \
	"       pg_snapshot_xmax(pg_current_snapshot())::text::bigint AS xid,"     \
	"       (pg_control_checkpoint()).redo_lsn - '0/0' AS redo"

/* The WAL is to be the load's alone, and all of it after the last checkpoint.
 */
static const char *const load_settings[][2] = {{"autovacuum", "off"},
											   {"bgwriter_lru_maxpages", "0"},
											   {"checkpoint_timeout", "1d"},
											   {"fsync", "off"},
											   {"max_wal_size", "1TB"}};

typedef struct WalLoad
{
	const Workspace *workspace;
	const CellRun *round;
	int side;
	const Dataset *start; /* what the next step begins with */
} WalLoad;

static bool
is_logical(const WalLoad *load)
{
	Measured measured = load->round->cell->workload->measured;

	return measured == MEASURED_DECODING || measured == MEASURED_APPLY;
}

static Cluster *
restored_cluster(const WalLoad *load, const char *dir, GError **error)
{
	const Cell *cell = load->round->cell;
	const Side *side = &cell->sides[load->side];
	g_autoptr(json_t) settings = cell_run_settings(cell, side);
	g_autoptr(Cluster) cluster =
		cluster_new(dir, load->workspace->scratch->dir, side->build, settings);

	for (size_t i = 0; i < G_N_ELEMENTS(load_settings); i++)
		json_put_text(settings, load_settings[i][0], load_settings[i][1]);
	cluster->timeout = method_setup_timeout(load->round->method);
	return dataset_restore(load->start, cluster, error)
			   ? g_steal_pointer(&cluster)
			   : NULL;
}

static bool
run_sql(const Cluster *cluster, const char *sql, GError **error)
{
	g_autoptr(PGconn) conn = cluster_connect(cluster, error);

	return conn && sql_run(conn, sql, error);
}

/* The data just before the load, which a standby or a subscriber starts from */
static bool
make_start(const char *dir, void *arg, GError **error)
{
	const WalLoad *load = arg;
	g_autoptr(Cluster) cluster = restored_cluster(load, dir, error);
	const CellRun alone = {.cell = load->round->cell, .clusters = {cluster}};

	return cluster && cell_run_start_server(&alone, 0, error) &&
		   (!is_logical(load) ||
			run_sql(cluster,
					"CREATE TABLE " WAL_LOAD_MARKS " (mark int);"
					"CREATE PUBLICATION " WAL_LOAD_NAME " FOR ALL TABLES",
					error)) &&
		   server_stop(cluster, error);
}

static bool
run_transactions(const CellRun *round, Cluster *cluster, GError **error)
{
	Load load = cell_run_load(round);
	g_autoptr(json_t) variables = load.variables;
	g_autoptr(Driver) driver = NULL;
	int failed_side;

	load.seed = SCRIPT_SEED;
	if ((driver = driver_new(&load, &cluster, 1, &failed_side, error)) &&
		driver_run(driver,
				   &(Run){.transactions = round->method->load_transactions},
				   &failed_side, error))
		return true;
	if (error_matches(*error, "does not have a replica identity"))
		error_hint(error, "all tables are published; in the set-up, give this "
						  "one a primary key or REPLICA IDENTITY FULL");
	return server_attach_log_if_lost(cluster, error);
}

static double
advance(const json_t *before, const json_t *after, const char *column)
{
	return json_number_at(json_array_get(after, 0), column) -
		   json_number_at(json_array_get(before, 0), column);
}

static bool
run_load(const WalLoad *load, Cluster *cluster, GError **error)
{
	const char *name = load->round->cell->workload->name;
	g_autoptr(PGconn) conn = cluster_connect(cluster, error);
	g_autoptr(json_t) before =
		conn ? sql_rows(conn, POSITION, NULL, error) : NULL;
	g_autoptr(json_t) after = NULL;
	g_autofree char *path = path_join(cluster->dir, BYTES_FILE);
	g_autofree char *bytes = NULL;

	if (!before || !run_transactions(load->round, cluster, error) ||
		!(after = sql_rows(conn, POSITION, NULL, error)))
		return false;
	if (advance(before, after, is_logical(load) ? "xid" : "lsn") == 0)
		return refuse(error, "%s writes nothing, so it has no WAL to measure",
					  name) ||
			   error_hint(error, "give work that writes, such as -w tpcb-like");
	if (!is_logical(load) && advance(before, after, "redo") != 0)
		return refuse(error,
					  "%s causes a checkpoint, so only a part of its "
					  "WAL would be replayed",
					  name) ||
			   error_hint(error, "move that statement to the set-up");
	bytes = g_strdup_printf("%.0f", advance(before, after, "lsn"));
	return file_overwrite(path, bytes, error);
}

static bool
write_logical(const WalLoad *load, Cluster *cluster, GError **error)
{
	return run_sql(cluster,
				   "SELECT pg_create_logical_replication_slot('" WAL_LOAD_NAME
				   "', 'pgoutput')",
				   error) &&
		   run_sql(cluster, "INSERT INTO " WAL_LOAD_MARKS " VALUES (1)",
				   error) &&
		   run_load(load, cluster, error) &&
		   run_sql(cluster, "INSERT INTO " WAL_LOAD_MARKS " VALUES (2)",
				   error) &&
		   server_stop(cluster, error);
}

/* Puts back the data from before the load, and keeps the WAL. */
static bool
turn_into_standby(const WalLoad *load, const Cluster *cluster, GError **error)
{
	g_autofree char *wal = path_join(cluster->data, "pg_wal");
	g_autofree char *aside = path_join(cluster->dir, "pg_wal");

	return (rename(wal, aside) == 0 || fail_errno(error, "move", wal)) &&
		   tree_mirror(load->start->data, cluster->data, error) &&
		   tree_remove(wal, error) &&
		   (rename(aside, wal) == 0 || fail_errno(error, "move", aside)) &&
		   standby_signal(cluster->data, error);
}

/* Switching to a new segment flushes the WAL, even of asynchronous commits. */
static bool
write_physical(const WalLoad *load, Cluster *cluster, GError **error)
{
	bool is_replay = load->round->cell->workload->measured == MEASURED_REPLAY;

	if (!run_load(load, cluster, error) ||
		(is_replay &&
		 !run_sql(cluster,
				  "SELECT pg_create_restore_point('" WAL_LOAD_NAME "')",
				  error)) ||
		!run_sql(cluster, "SELECT pg_switch_wal()", error))
		return false;
	server_abort(cluster);
	return !is_replay || turn_into_standby(load, cluster, error);
}

static bool
make_loaded(const char *dir, void *arg, GError **error)
{
	const WalLoad *load = arg;
	g_autoptr(Cluster) cluster = restored_cluster(load, dir, error);

	if (!cluster)
		return false;
	console_note("writing the WAL of %s with %s",
				 load->round->cell->workload->name, cluster->build->spec);
	return cluster_start(cluster, error) &&
		   (is_logical(load) ? write_logical : write_physical)(load, cluster,
															   error);
}

static bool
get_side(const Workspace *workspace, CellRun *round, int side,
		 double *wal_bytes, GError **error)
{
	const Cell *cell = round->cell;
	WalLoad load = {workspace, round, side,
					datasets_get(workspace->datasets, cell, &cell->sides[side],
								 method_setup_timeout(round->method), error)};
	g_autofree char *digest = workload_digest(cell->workload);
	g_autoptr(json_t) inputs = NULL;
	g_autofree char *path = NULL;
	g_autofree char *bytes = NULL;

	if (!load.start)
		return false;
	inputs = json_pack("[o, s, s, O, O, i]", json_from_bytes(load.start->data),
					   cell->sides[side].build->prefix, digest, cell->variables,
					   cell->sides[side].settings, cell->clients);
	if (!(load.start = datasets_make(workspace->datasets, inputs, make_start,
									 &load, error)))
		return false;
	json_array_append_new(inputs,
						  json_integer(round->method->load_transactions));
	if (!(round->data[side] = datasets_make(workspace->datasets, inputs,
											make_loaded, &load, error)))
		return false;
	if (cell->workload->measured == MEASURED_APPLY)
		round->replica_data[side] = load.start;
	path = path_join(round->data[side]->data, "..", BYTES_FILE);
	if (!g_file_get_contents(path, &bytes, NULL, error))
		return false;
	*wal_bytes = g_ascii_strtod(bytes, NULL);
	return true;
}

bool
wal_load_get(const Workspace *workspace, CellRun *round, double *wal_bytes,
			 GError **error)
{
	workspace_stop_servers(workspace);
	for (int side = 0; side < round->cell->nsides; side++)
		if (!get_side(workspace, round, side, &wal_bytes[side], error))
		{
			round->failed_side = side;
			return false;
		}
	return true;
}
