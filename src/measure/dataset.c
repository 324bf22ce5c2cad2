/*
 * dataset.c
 *	  A workload's data, prepared once by a build and restored for each round.
 */
#include "measure/dataset.h"

#include <fcntl.h>

#include "cluster/pgstat.h"
#include "cluster/server.h"
#include "common/console.h"
#include "common/json.h"
#include "common/mirror.h"
#include "common/subprocess.h"
#include "driver/pgbench.h"
#include "workload/psql.h"

/* In a dataset's directory, once it is whole.  A subprocess may have made it.
 */
#define READY_FILE "ready"
#define MODULES_FILE "modules"

struct Datasets
{
	const Scratch *scratch;
	GHashTable *made; /* by directory, which is named after the inputs */
};

/* What a set-up is run with */
typedef struct Preparation
{
	const Scratch *scratch;
	const Cell *cell;
	const Side *side;
	double timeout;
} Preparation;

static void
dataset_free(void *arg)
{
	Dataset *dataset = arg;

	g_free(dataset->data);
	g_free(dataset->modules);
	g_free(dataset);
}

Datasets *
datasets_new(const Scratch *scratch)
{
	Datasets *datasets = g_new0(Datasets, 1);

	datasets->scratch = scratch;
	datasets->made =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, dataset_free);
	return datasets;
}

void
datasets_free(Datasets *datasets)
{
	g_hash_table_unref(datasets->made);
	g_free(datasets);
}

void
datasets_limit(Datasets *datasets, guint limit)
{
	g_autoptr(GList) dirs = g_hash_table_get_keys(datasets->made);

	if (g_hash_table_size(datasets->made) <= limit)
		return;
	for (const GList *dir = dirs; dir; dir = dir->next)
		tree_remove(dir->data, NULL);
	g_hash_table_remove_all(datasets->made);
}

/*
 * Input files are shared by all rounds and never copied.  A link in the data
 * directory lets SQL name them as 'files/...'.  A sandbox can write only to
 * directories that exist when it starts.
 */
static bool
create_with_files(Cluster *cluster, const char *files, GError **error)
{
	g_autofree char *link = path_join(cluster->data, "files");

	return dir_make(files, error) && account_give(files, error) &&
		   cluster_create(cluster, error) &&
		   (symlink(files, link) == 0 ||
			fail_errno(error, "create link", link));
}

static bool
list_modules(const Cluster *cluster, GError **error)
{
	g_autofree char *path = path_join(cluster->dir, MODULES_FILE);
	g_autoptr(PGconn) conn = cluster_connect(cluster, error);
	g_autoptr(json_t) rows =
		conn ? sql_rows(conn,
						"SELECT DISTINCT probin FROM pg_catalog.pg_proc "
						"WHERE pronamespace <> 'pg_catalog'::regnamespace",
						NULL, error)
			 : NULL;
	g_autofree char *text = rows ? json_dumps(rows, 0) : NULL;

	return text && file_overwrite(path, text, error);
}

/*
 * After a quick load, pgbench's backend reports its rows only after its VACUUM.
 * Autovacuum would then do the tables again in every round that it reaches, and
 * perhaps on just one side.
 */
static bool
forget_load(const Cluster *cluster, GError **error)
{
	g_autoptr(PGconn) conn = NULL;

	return !json_object_get(cluster->settings, "autovacuum_naptime") ||
		   ((conn = cluster_connect(cluster, error)) &&
			pgstat_reset(conn, error));
}

static bool
run_setup(Cluster *cluster, const Cell *cell, GError **error)
{
	const Workload *workload = cell->workload;
	g_autofree char *files = path_join(cluster->dir, "files");
	g_autoptr(json_t) variables = workload_spell(workload, cell->variables);

	json_put_text(variables, "files", files);
	console_note("preparing the data of %s with %s",
				 workload->shares_servers ? "the queries" : workload->name,
				 cluster->build->spec);
	return create_with_files(cluster, files, error) &&
		   (!workload->pgbench_tables ||
			(pgbench_initialize(cluster, json_text_at(cell->variables, "scale"),
								error) &&
			 forget_load(cluster, error))) &&
		   (!workload->setup ||
			(psql_run(cluster, workload->setup, variables, error) &&
			 list_modules(cluster, error))) &&
		   server_stop(cluster, error);
}

/* Cells share their data if they differ only in what the set-up never reads. */
static json_t *
setup_variables(const Cell *cell)
{
	const Workload *workload = cell->workload;
	json_t *used = json_object();
	const char *name;
	json_t *value;

	json_object_foreach(cell->variables, name, value)
	{
		if ((workload->pgbench_tables && streq(name, "scale")) ||
			setup_reads(workload->setup, name))
			json_object_set(used, name, value);
	}
	return used;
}

/*
 * VACUUM marks no page all-visible until the commit of its rows is flushed, so
 * with asynchronous commits two loads of the same data can differ.  Without
 * fsync, nothing is gained by them.
 */
static json_t *
setup_settings(const Side *side)
{
	json_t *settings = json_copy(side->base_settings);

	if (streq(json_text_at(settings, "fsync"), "off"))
		json_put_text(settings, "synchronous_commit", "local");
	return settings;
}

static bool
prepare(const char *dir, void *arg, GError **error)
{
	const Preparation *preparation = arg;
	const Side *side = preparation->side;
	g_autoptr(json_t) settings = setup_settings(side);
	g_autoptr(Cluster) cluster =
		cluster_new(dir, preparation->scratch->dir, side->build, settings);

	cluster->initdb_args = side->initdb_args;
	cluster->timeout = preparation->timeout;
	return run_setup(cluster, preparation->cell, error) ||
		   server_attach_log_if_lost(cluster, error);
}

static bool
set_time(const char *path, const struct stat *status, void *time)
{
	return utimensat(AT_FDCWD, path, time, AT_SYMLINK_NOFOLLOW) == 0;
}

/*
 * A restore passes over a file that has the right size and time, and datasets
 * that are made together write files at the same instant.  So each gets a time
 * of its own, at random in the years after 2001.
 */
static bool
set_own_time(const char *dir, GError **error)
{
	g_autofree char *data = path_join(dir, "data");
	g_autoptr(GRand) unshared = g_rand_new();
	time_t seconds = g_rand_int_range(unshared, 1000000000, 1500000000);
	struct timespec times[] = {{seconds, 0}, {seconds, 0}};

	return tree_walk(data, set_time, times) ||
		   fail_errno(error, "set the times in", data);
}

static char *
dir_of(const Datasets *datasets, const json_t *inputs)
{
	g_autofree char *dumped = json_dumps(inputs, JSON_SORT_KEYS);
	g_autofree char *hash =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, dumped, -1);

	return g_strdup_printf("%s/set%.12s", datasets->scratch->dir, hash);
}

const Dataset *
datasets_make(Datasets *datasets, const json_t *inputs, DatasetMaker make,
			  void *arg, GError **error)
{
	g_autofree char *dir = dir_of(datasets, inputs);
	g_autofree char *ready = path_join(dir, READY_FILE);
	g_autofree char *modules = path_join(dir, MODULES_FILE);
	Dataset *dataset = g_hash_table_lookup(datasets->made, dir);

	if (dataset)
		return dataset;
	if (!path_exists(ready) &&
		!(make(dir, arg, error) && set_own_time(dir, error) &&
		  file_overwrite(ready, "", error)))
	{
		home_check_space(error);
		tree_remove(dir, NULL);
		return NULL;
	}
	dataset = g_new(Dataset, 1);
	dataset->data = path_join(dir, "data");
	dataset->modules = file_peek(modules);
	dataset->bytes = tree_bytes(dataset->data);
	g_hash_table_insert(datasets->made, g_steal_pointer(&dir), dataset);
	return dataset;
}

static json_t *
inputs_of(const Cell *cell, const Side *side)
{
	g_autofree char *format =
		cell->shares_data ? build_data_format(side->build) : NULL;

	return json_pack("[b, o, o, O, O, s]", cell->workload->pgbench_tables,
					 setup_contents(cell->workload->setup),
					 setup_variables(cell), side->base_settings,
					 side->initdb_args, format ? format : side->build->prefix);
}

char *
dataset_key(const Cell *cell, const Side *side)
{
	g_autoptr(json_t) inputs = inputs_of(cell, side);

	return json_dumps(inputs, JSON_SORT_KEYS);
}

const Dataset *
datasets_get(Datasets *datasets, const Cell *cell, const Side *side,
			 double timeout, GError **error)
{
	g_autoptr(json_t) inputs = inputs_of(cell, side);

	return datasets_make(datasets, inputs, prepare,
						 &(Preparation){datasets->scratch, cell, side, timeout},
						 error);
}

static json_t *
prepare_in_subprocess(void *arg, GError **error)
{
	const Preparation *preparation = arg;
	g_autoptr(Datasets) own = datasets_new(preparation->scratch);

	return datasets_get(own, preparation->cell, preparation->side,
						preparation->timeout, error)
			   ? json_object()
			   : NULL;
}

bool
datasets_prepare_sides(Datasets *datasets, const Cell *cell, double timeout,
					   int *failed_side, GError **error)
{
	Preparation preparations[MAX_SIDES];
	Subprocess subprocesses[MAX_SIDES] = {0};
	g_autoptr(GPtrArray) dirs = strlist_new(NULL);
	bool success;

	for (int side = 0; side < cell->nsides; side++)
	{
		g_autoptr(json_t) inputs = inputs_of(cell, &cell->sides[side]);
		g_autofree char *dir = dir_of(datasets, inputs);

		if (g_hash_table_contains(datasets->made, dir) ||
			g_strv_contains(strlist_vector(dirs), dir))
			continue;
		strlist_add(dirs, ARGV(dir));
		preparations[side] =
			(Preparation){datasets->scratch, cell, &cell->sides[side], timeout};
		subprocesses[side] = (Subprocess){.function = prepare_in_subprocess,
										  .arg = &preparations[side]};
	}
	if (dirs->len < 2)
		return true;
	success = subprocess_run_all(subprocesses, cell->nsides, error);
	for (int side = cell->nsides - 1; success && side >= 0; side--)
		if (subprocesses[side].error)
			*failed_side = side;
	return subprocess_finish_all(subprocesses, cell->nsides, success, error);
}

bool
dataset_restore(const Dataset *dataset, const Cluster *cluster, GError **error)
{
	return dir_make(cluster->dir, error) && tree_remove(cluster->log, error) &&
		   tree_mirror(dataset->data, cluster->data, error);
}
