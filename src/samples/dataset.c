/*
 * dataset.c
 *	  A workload's data, prepared once by a build and restored for each round.
 */
#include "samples/dataset.h"

#include "cluster/server.h"
#include "common/console.h"
#include "common/json.h"

struct Datasets
{
	const Scratch *scratch;
	GHashTable *dirs; /* by what went into each */
};

Datasets *
datasets_new(const Scratch *scratch)
{
	Datasets *datasets = g_new(Datasets, 1);

	datasets->scratch = scratch;
	datasets->dirs =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return datasets;
}

void
datasets_free(Datasets *datasets)
{
	g_hash_table_unref(datasets->dirs);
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
run_setup(const Cluster *cluster, const Workload *workload, const char *files,
		  GError **error)
{
	g_autofree char *psql = build_program(cluster->build, "psql");
	g_autoptr(GPtrArray) args = args_new(ARGV(
		psql, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--file=-"));
	g_auto(GStrv) env = cluster_client_env(cluster, command_plain_env());
	const char *name;
	json_t *value;

	args_printf(args, "--set=files=%s", files);
	json_object_foreach(workload->variables, name, value)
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
prepare(Cluster *cluster, const Workload *workload, GError **error)
{
	g_autofree char *files = path_join(cluster->dir, "files");

	console_note("preparing the data of %s with %s", workload->name,
				 cluster->build->spec);
	return cluster_create(cluster, error) &&
		   make_files_dir(cluster, files, error) &&
		   (!workload->setup || run_setup(cluster, workload, files, error)) &&
		   server_stop(cluster, error);
}

const char *
datasets_get(Datasets *datasets, Build *build, const Workload *workload,
			 json_t *settings, GError **error)
{
	g_autofree char *dumped = json_dumps(settings, JSON_SORT_KEYS);
	g_autofree char *key = g_strdup_printf("%p %s %s", (const void *) workload,
										   dumped, build->prefix);
	g_autofree char *dir = NULL;
	g_autoptr(Cluster) cluster = NULL;

	if (!g_hash_table_contains(datasets->dirs, key))
	{
		dir = g_strdup_printf("%s/set%u", datasets->scratch->dir,
							  g_hash_table_size(datasets->dirs));
		cluster = cluster_new(dir, datasets->scratch->dir, build, settings);
		if (!prepare(cluster, workload, error))
			return NULL;
		g_hash_table_insert(datasets->dirs, g_strdup(key), g_strdup(dir));
	}
	return g_hash_table_lookup(datasets->dirs, key);
}

bool
dataset_restore(const char *dataset, const Cluster *cluster, GError **error)
{
	g_autofree char *data = path_join(dataset, "data");

	/* The copy's write-back must not run on into the measurement. */
	return dir_make(cluster->dir, error) && tree_remove(cluster->log, error) &&
		   tree_mirror(data, cluster->data, error) &&
		   tree_flush(cluster->data, error);
}
