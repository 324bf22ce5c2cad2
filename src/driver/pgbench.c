/*
 * pgbench.c
 *	  The real pgbench: its tables, its built-in scripts, and as a driver.
 */
#include "driver/pgbench.h"

#include <math.h>
#include <stdio.h>

#include "common/command.h"
#include "common/files.h"
#include "common/json.h"
#include "driver/hints.h"
#include "driver/latency.h"

/* Larger tables get more time, in proportion. */
#define SCALE_PER_TIMEOUT 1000

static GPtrArray *
pgbench_command(const Build *build, const char *const *options)
{
	g_autofree char *pgbench = build_client(build, "pgbench");
	GPtrArray *args = strlist_new(ARGV(pgbench));

	strlist_add(args, options);
	return args;
}

bool
pgbench_initialize(const Cluster *cluster, const char *scale, GError **error)
{
	g_autoptr(GPtrArray) args = pgbench_command(
		cluster->build, ARGV("--initialize", "--quiet", "--scale", scale));
	g_auto(GStrv) env = cluster_client_env(cluster, command_plain_env());

	return command_run(
		&(Command){.argv = strlist_vector(args),
				   .env = env,
				   .timeout =
					   cluster->timeout *
					   MAX(g_ascii_strtod(scale, NULL) / SCALE_PER_TIMEOUT, 1)},
		NULL, error);
}

char *
pgbench_builtin(const Build *build, const char *name, GError **error)
{
	g_autoptr(GPtrArray) args =
		pgbench_command(build, ARGV("--show-script", name));
	g_auto(GStrv) env = command_plain_env();
	char *text = NULL;

	command_run(&(Command){.argv = strlist_vector(args),
						   .env = env,
						   .merge_output = true},
				&text, error);
	return text;
}

/* pgbench reads neither a BOM nor UTF-16, so it gets copies. */
static bool
add_scripts(GPtrArray *args, const Load *load, const char *dir, GError **error)
{
	for (guint i = 0; i < load->scripts->len; i++)
	{
		const Script *script = load->scripts->pdata[i];
		g_autofree char *path = g_strdup_printf("%s/script%u", dir, i);

		if (!file_overwrite(path, script->text, error))
			return false;
		strlist_printf(args, "--file=%s@%d", path, script->weight);
	}
	return true;
}

/* A line of the log starts: client, transaction, microseconds or "failed" */
static bool
read_log(const char *path, Latencies *latencies, double *failures,
		 GError **error)
{
	FILE *log = fopen(path, "re");
	char line[256];
	bool success = true;

	if (!log)
		return fail_errno(error, "read", path);
	while (success && fgets(line, sizeof(line), log))
	{
		g_auto(GStrv) fields = g_strsplit(line, " ", 4);

		if (g_strv_length(fields) == 4 && streq(fields[2], "failed"))
			(*failures)++;
		else if ((success = g_strv_length(fields) == 4 &&
							g_ascii_isdigit(fields[2][0])))
			latencies_add(latencies, g_ascii_strtod(fields[2], NULL) / 1e6);
	}
	fclose(log);
	return success || fail(error, "pgbench's log \"%s\" is damaged", path);
}

bool
pgbench_read_results(const char *output, const char *dir, json_t *metrics,
					 GError **error)
{
	g_autoptr(GPtrArray) names = dir_list(dir);
	g_autofree Latencies *latencies = g_new0(Latencies, 1);
	double failures = 0;

	/*
	 * Before 14 there are two such lines, and the last leaves out connecting.
	 */
	const char *line = g_strrstr(output, "\ntps = ");
	double tps = line ? g_ascii_strtod(line + strlen("\ntps = "), NULL) : 0;

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *path = path_join(dir, names->pdata[i]);

		if (g_str_has_prefix(names->pdata[i], "log") &&
			!read_log(path, latencies, &failures, error))
			return false;
	}
	if (failures > 0 && latencies->count == 0)
		return fail(error, ALL_FAILED);
	if (!(tps > 0))
		return fail(error, "pgbench ran no transaction") ||
			   error_detail(error, "%s", output);
	json_put_number(metrics, "tps", tps);
	json_put_number(metrics, "seconds", (double) latencies->count / tps);
	latencies_report(latencies, metrics);
	json_put_number(metrics, "failed_transactions", failures);
	return true;
}

bool
pgbench_run(const Build *build, const Load *load, const Cluster *cluster,
			double seconds, json_t *metrics, GError **error)
{
	g_autofree char *dir = path_join(cluster->dir, "pgbench");
	g_autoptr(GPtrArray) args =
		pgbench_command(build, ARGV("--no-vacuum", "--protocol",
									protocol_names[load->protocol]));
	g_auto(GStrv) env = cluster_client_env(cluster, command_plain_env());
	g_autofree char *output = NULL;
	double cpu_start = command_cpu_seconds();
	const char *name;
	json_t *value;

	strlist_printf(args, "--client=%d", load->clients);
	strlist_printf(args, "--jobs=%d", MIN(load->clients, cpu_count()));
	if (load->transactions > 0 && metrics)
		strlist_printf(args, "--transactions=%d", load->transactions);
	else
		strlist_printf(args, "--time=%.0f", ceil(seconds));

	/* A warm-up must not fetch the very rows that will be measured. */
	strlist_printf(args, "--random-seed=%" G_GUINT64_FORMAT,
				   load->seed + !metrics);
	json_object_foreach(load->variables, name, value)
		strlist_printf(args, "--define=%s=%s", name, json_string_value(value));
	if (metrics)
	{
		strlist_add(args, ARGV("--log"));
		strlist_printf(args, "--log-prefix=%s/log", dir);
	}

	if (!tree_remove(dir, error) || !dir_make(dir, error) ||
		!add_scripts(args, load, dir, error) ||
		!command_run(
			&(Command){.argv = strlist_vector(args),
					   .env = env,
					   .timeout = ceil(seconds) +
								  load->timeout * MAX(load->transactions, 1)},
			&output, error))
		return hint_for_script(error);
	if (!metrics)
		return true;
	json_put_number(metrics, "driver_seconds",
					command_cpu_seconds() - cpu_start);
	return pgbench_read_results(output, dir, metrics, error);
}
