/*
 * dataset.c
 *	  A workload's data, prepared once by a build and restored for each round.
 */
#include "samples/dataset.h"

#include "cluster/server.h"
#include "common/console.h"
#include "common/json.h"
#include "load/pgbench.h"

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

/* psql was given the text, already decoded, and knows no name for it. */
static void
name_the_script(const Script *script, GError *error)
{
	GString *message = g_string_new(error->message);

	g_string_replace(message, "psql:<stdin>", script->name, 0);
	g_free(error->message);
	error->message = g_string_free(message, FALSE);
}

static bool
run_setup(const Cluster *cluster, const Cell *cell, const char *files,
		  GError **error)
{
	const Workload *workload = cell->workload;
	g_autofree char *psql = build_program(cluster->build, "psql");
	g_autoptr(GPtrArray) args = args_new(ARGV(
		psql, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--file=-"));
	g_auto(GStrv) env = cluster_client_env(cluster, command_plain_env());
	const char *name;
	json_t *value;

	args_printf(args, "--set=files=%s", files);
	json_object_foreach(cell->variables, name, value)
		args_printf(args, "--set=%s=%s", name, json_string_value(value));
	if (command_run(&(Command){.argv = args_end(args),
							   .env = env,
							   .input = workload->setup->text},
					NULL, error))
		return true;
	name_the_script(workload->setup, *error);
	return false;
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

	console_note("preparing the data of %s with %s", workload->name,
				 cluster->build->spec);
	return cluster_create(cluster, error) &&
		   make_files_dir(cluster, files, error) &&
		   (!workload->pgbench_tables ||
			pgbench_initialize(cluster, json_text_at(cell->variables, "scale"),
							   error)) &&
		   (!workload->setup || run_setup(cluster, cell, files, error)) &&
		   server_stop(cluster, error);
}

const Dataset *
datasets_get(Datasets *datasets, const Cell *cell, const Side *side,
			 GError **error)
{
	g_autoptr(json_t) inputs =
		json_pack("[O, O]", cell->variables, side->base_settings);
	g_autofree char *dumped = json_dumps(inputs, JSON_SORT_KEYS);
	g_autofree char *key = g_strdup_printf(
		"%p %s %s", (const void *) cell->workload, dumped, side->build->prefix);
	Dataset *dataset = g_hash_table_lookup(datasets->made, key);
	g_autofree char *dir = NULL;
	g_autoptr(Cluster) cluster = NULL;

	if (dataset)
		return dataset;
	dir = g_strdup_printf("%s/set%d", datasets->scratch->dir,
						  datasets->attempts++);
	cluster = cluster_new(dir, datasets->scratch->dir, side->build,
						  side->base_settings);
	if (!prepare(cluster, cell, error))
		return NULL;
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
