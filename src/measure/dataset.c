/*
 * dataset.c
 *	  A workload's data, prepared once by a build and restored for each round.
 */
#include "measure/dataset.h"

#include "cluster/server.h"
#include "common/console.h"
#include "common/json.h"
#include "common/mirror.h"
#include "driver/pgbench.h"
#include "workload/psql.h"

struct Datasets
{
	const Scratch *scratch;
	GHashTable *made; /* by what went into each */
	int attempts;
};

static void
dataset_free(void *arg)
{
	Dataset *dataset = arg;

	g_free(dataset->data);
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
	g_autoptr(GList) all = g_hash_table_get_values(datasets->made);

	if (g_hash_table_size(datasets->made) <= limit)
		return;
	for (const GList *each = all; each; each = each->next)
	{
		g_autofree char *dir =
			g_path_get_dirname(((const Dataset *) each->data)->data);

		tree_remove(dir, NULL);
	}
	g_hash_table_remove_all(datasets->made);
}

/*
 * Input files are shared by all rounds and never copied.  A link in the data
 * directory lets SQL name them as 'files/...'.
 */
static bool
make_files_dir(const Cluster *cluster, const char *files, GError **error)
{
	g_autofree char *link = path_join(cluster->data, "files");

	return dir_make(files, error) && account_give(files, error) &&
		   (symlink(files, link) == 0 ||
			fail_errno(error, "create link", link));
}

static bool
prepare(Cluster *cluster, const Cell *cell, GError **error)
{
	const Workload *workload = cell->workload;
	g_autofree char *files = path_join(cluster->dir, "files");
	g_autoptr(json_t) variables = workload_spell(workload, cell->variables);

	json_put_text(variables, "files", files);
	console_note("preparing the data of %s with %s", workload->name,
				 cluster->build->spec);
	return cluster_create(cluster, error) &&
		   make_files_dir(cluster, files, error) &&
		   (!workload->pgbench_tables ||
			pgbench_initialize(cluster, json_text_at(cell->variables, "scale"),
							   error)) &&
		   (!workload->setup ||
			psql_run(cluster, workload->setup, variables, error)) &&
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

const Dataset *
datasets_get(Datasets *datasets, const Cell *cell, const Side *side,
			 double timeout, GError **error)
{
	g_autoptr(json_t) inputs =
		json_pack("[b, o, o, O]", cell->workload->pgbench_tables,
				  setup_contents(cell->workload->setup), setup_variables(cell),
				  side->base_settings);
	g_autofree char *dumped = json_dumps(inputs, JSON_SORT_KEYS);
	g_autofree char *format =
		cell->shares_data ? build_data_format(side->build) : NULL;
	g_autofree char *key =
		g_strdup_printf("%s %s", dumped, format ? format : side->build->prefix);
	Dataset *dataset = g_hash_table_lookup(datasets->made, key);
	g_autofree char *dir = NULL;
	g_autoptr(Cluster) cluster = NULL;

	if (dataset)
		return dataset;
	dir = g_strdup_printf("%s/set%d", datasets->scratch->dir,
						  datasets->attempts++);
	cluster = cluster_new(dir, datasets->scratch->dir, side->build,
						  side->base_settings);
	cluster->timeout = timeout;
	if (!prepare(cluster, cell, error))
	{
		server_attach_log_if_lost(cluster, error);
		home_check_space(error);
		server_abort(cluster);
		tree_remove(dir, NULL);
		return NULL;
	}
	dataset = g_new(Dataset, 1);
	*dataset = (Dataset){g_strdup(cluster->data), tree_bytes(cluster->data)};
	g_hash_table_insert(datasets->made, g_steal_pointer(&key), dataset);
	return dataset;
}

bool
dataset_restore(const Dataset *dataset, const Cluster *cluster, GError **error)
{
	return dir_make(cluster->dir, error) && tree_remove(cluster->log, error) &&
		   tree_mirror(dataset->data, cluster->data, error);
}
