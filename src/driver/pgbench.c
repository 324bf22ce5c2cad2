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
#include "driver/tally.h"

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

/* The fields of a line of pgbench's log */
enum
{
	LOG_LATENCY = 2, /* in microseconds, or "failed" or "skipped" */
	LOG_LAG = 6,	 /* only with --rate; any retries come last */
};

static bool
read_log_line(const char *line, const ClientOptions *options, Tally *tally)
{
	g_auto(GStrv) fields = g_strsplit(line, " ", -1);
	guint count = g_strv_length(fields);
	bool has_lag = options->rate > 0;
	bool has_retries = options->max_retries > 0;

	if (count < (guint) LOG_LAG + has_lag + has_retries)
		return false;
	if (has_retries)
		tally_add_retries(tally,
						  (int) g_ascii_strtoll(fields[count - 1], NULL, 10));
	if (streq(fields[LOG_LATENCY], "failed"))
		tally->failed++;
	else if (streq(fields[LOG_LATENCY], "skipped"))
		tally->skipped++;
	else if (g_ascii_isdigit(fields[LOG_LATENCY][0]))
		tally_add_success(
			tally, options, g_ascii_strtod(fields[LOG_LATENCY], NULL) / 1e6,
			has_lag ? g_ascii_strtod(fields[LOG_LAG], NULL) / 1e6 : 0);
	else
		return false;
	return true;
}

static bool
read_log(const char *path, const ClientOptions *options, Tally *tally,
		 GError **error)
{
	FILE *log = fopen(path, "re");
	char line[256];
	bool success = true;

	if (!log)
		return fail_errno(error, "read", path);
	while (success && fgets(line, sizeof(line), log))
		success = read_log_line(line, options, tally);
	fclose(log);
	return success || fail(error, "pgbench's log \"%s\" is damaged", path);
}

bool
pgbench_read_results(const char *output, const char *dir,
					 const ClientOptions *options, json_t *metrics,
					 GError **error)
{
	g_autoptr(GPtrArray) names = dir_list(dir);
	g_autofree Tally *tally = g_new0(Tally, 1);

	/*
	 * Before 14 there are two such lines, and the last leaves out connecting.
	 */
	const char *line = options->connect ? strstr(output, "\ntps = ")
										: g_strrstr(output, "\ntps = ");
	double tps = line ? g_ascii_strtod(line + strlen("\ntps = "), NULL) : 0;

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *path = path_join(dir, names->pdata[i]);

		if (g_str_has_prefix(names->pdata[i], "log") &&
			!read_log(path, options, tally, error))
			return false;
	}
	if (tally->failed > 0 && tally->latencies.count == 0)
		return fail(error, ALL_FAILED);
	if (!(tps > 0))
		return fail(error, "pgbench ran no transaction") ||
			   error_detail(error, "%s", output);
	json_put_number(metrics, "tps", tps);
	json_put_number(metrics, "seconds", (double) tally->latencies.count / tps);
	tally_report(tally, options, metrics);
	return true;
}

void
pgbench_add_options(GPtrArray *args, const ClientOptions *options)
{
	if (options->connect)
		strlist_add(args, ARGV("--connect"));
	if (options->rate > 0)
		strlist_printf(args, "--rate=%.15g", options->rate);
	if (options->latency_limit > 0)
		strlist_printf(args, "--latency-limit=%.15g",
					   1000 * options->latency_limit);
	if (options->max_retries > 0)
		strlist_printf(
			args, "--max-tries=%d",
			options->max_retries == INT_MAX ? 0 : options->max_retries + 1);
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

	pgbench_add_options(args, &load->options);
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
	return pgbench_read_results(output, dir, &load->options, metrics, error);
}
