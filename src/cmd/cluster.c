/*
 * cluster.c
 *	  pgdyno cluster
 */
#include "cluster/named.h"
#include "cmd/cmd.h"
#include "common/console.h"
#include "common/json.h"
#include "common/text.h"
#include "report/table.h"
#include "result/document.h"

/* Set by the user, these would lead libpq elsewhere or change the session. */
#define MISLEADING_VARIABLES                                                   \
	"PGHOSTADDR PGSERVICE PGOPTIONS PGPASSWORD PGTARGETSESSIONATTRS "          \
	"PGREQUIREAUTH PGREQUIREPEER PGCHANNELBINDING"

typedef struct Action
{
	const char *name;
	Syntax syntax;
	bool (*run)(char **argv, Syntax syntax, GError **error);
} Action;

static bool
run_create(char **argv, Syntax syntax, GError **error)
{
	g_auto(BuildOptions) build_options = {.keep = true};
	g_auto(GStrv) assignments = NULL;
	g_autofree char *spec = NULL;
	int port = 0;
	const GOptionEntry options[] = {
		OPTION("build", FILENAME, &spec, "SPEC", "The build (default: dyno)"),
		OPTION("set", FILENAME_ARRAY, &assignments, "NAME=VALUE",
			   "Change a server setting (repeatable)"),
		OPTION("port", INT, &port, "N",
			   "Also listen on this port of 127.0.0.1, with a password"),
		{0}};
	g_autoptr(json_t) settings = json_object();
	g_auto(GStrv) args = NULL;
	g_autoptr(Build) build = NULL;
	g_autoptr(Cluster) cluster = NULL;

	syntax.own_options = options;
	syntax.build = &build_options;
	if (!(args = parse_arguments(argv, &syntax, error)))
		return false;
	if (port < 0 || port > G_MAXUINT16)
		return refuse(error, "--port takes a number up to %d, or 0 for none",
					  G_MAXUINT16);
	if (!settings_parse(settings, assignments, error) ||
		!named_check_new(args[0], error) ||
		!(build = build_get(spec ? spec : "dyno", &build_options, error)) ||
		!(cluster = named_create(args[0], build, settings, port, error)))
		return false;
	console_note("the cluster \"%s\" is running; try: pgdyno cluster psql %s",
				 args[0], args[0]);
	return true;
}

static bool
run_change(char **argv, Syntax syntax, GError **error)
{
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);

	if (!args)
		return false;
	if (streq(argv[0], "start"))
		return named_start(args[0], error);
	return streq(argv[0], "stop") ? named_stop(args[0], error)
								  : named_destroy(args[0], error);
}

static bool
print_list(const json_t *clusters, GError **error)
{
	g_autoptr(Table) table = table_new("l");
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);
	json_t *entry;
	size_t i;

	table_head(table, ARGV("name", "state", "build", "version", "port"));
	json_array_foreach(clusters, i, entry)
	{
		table_row(table, ARGV(json_text_at(entry, "name"),
							  json_text_at(entry, "state")));
		table_text(table, json_text_at(entry, "build"));
		table_text(table, json_text_at(entry, "version"));
		if (json_number_at(entry, "port") > 0)
			table_printf(table, "%.0f", json_number_at(entry, "port"));
	}
	if (json_array_size(clusters) > 0)
		table_render(table, writer);
	return print_text(writer->text->str, error);
}

static bool
run_list(char **argv, Syntax syntax, GError **error)
{
	gboolean json = FALSE;
	const GOptionEntry options[] = {
		OPTION("json", NONE, &json, NULL, "Print the list as JSON"), {0}};
	g_auto(GStrv) args = NULL;
	g_autoptr(json_t) clusters = NULL;
	g_autoptr(json_t) document = NULL;

	syntax.own_options = options;
	if (!(args = parse_arguments(argv, &syntax, error)))
		return false;
	clusters = named_list();
	document = document_new(json_pack("{s:O}", "clusters", clusters));
	return json ? print_json(document, error) : print_list(clusters, error);
}

static bool
run_env(char **argv, Syntax syntax, GError **error)
{
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(Cluster) cluster = args ? named_open(args[0], error) : NULL;
	g_autoptr(GString) out = g_string_new("unset " MISLEADING_VARIABLES ";\n");
	g_auto(GStrv) env = NULL;

	if (!cluster)
		return false;
	env = named_env(cluster, NULL);
	for (char **entry = env; *entry; entry++)
	{
		g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
		g_autofree char *quoted = g_shell_quote(parts[1]);

		g_string_append_printf(out, "export %s=%s;\n", parts[0], quoted);
	}
	return print_text(out->str, error);
}

static bool
run_psql(char **argv, Syntax syntax, GError **error)
{
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(Cluster) cluster =
		args ? named_open_running(args[0], error) : NULL;
	g_autoptr(GPtrArray) command = NULL;
	g_autofree char *psql = NULL;
	g_auto(GStrv) env = NULL;

	if (!cluster)
		return false;

	psql = build_program(cluster->build, "psql");
	command = strlist_new(ARGV(psql, "--no-psqlrc"));
	strlist_add(command, (const char *const *) args + 1);
	env = named_env(cluster, g_get_environ());
	execve(psql, (char *const *) strlist_vector(command), env);
	return fail_errno(error, "run", psql);
}

#define ACTION(name, operands, min, max, what, sample, run)                    \
	{                                                                          \
		name,                                                                  \
			{.usage = "cluster " name operands,                                \
			 .summary = (what),                                                \
			 .example = "pgdyno cluster " name sample,                         \
			 .min_args = (min),                                                \
			 .max_args = (max)},                                               \
			run                                                                \
	}

static const Action actions[] = {
	ACTION("create", " NAME", 1, 1, "Creates a cluster and starts it.",
		   " test --set dyno.ring_bulkwrite=8MB", run_create),
	ACTION("start", " NAME", 1, 1, "Starts a cluster's server.", " test",
		   run_change),
	ACTION("stop", " NAME", 1, 1, "Shuts a cluster's server down cleanly.",
		   " test", run_change),
	ACTION("destroy", " NAME", 1, 1,
		   "Stops a cluster and removes all its data.", " test", run_change),
	ACTION("list", "", 0, 0, "Lists the clusters.", " --json", run_list),
	ACTION("env", " NAME", 1, 1,
		   "Prints shell commands that set the PG* variables for a cluster.",
		   " test", run_env),
	ACTION("psql", " NAME [-- ARGS]", 1, INT_MAX,
		   "Connects to a cluster with the psql of its build.",
		   " test -- -c 'TABLE pg_dyno_rings'", run_psql),
};

bool
cmd_cluster(char **argv, GError **error)
{
	g_autoptr(Writer) help = writer_new(WRITER_STDOUT);

	g_autoptr(GPtrArray) names = strlist_new(NULL);

	paragraph(help, "", "Usage:");

	for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
	{
		if (streq(argv[1], actions[i].name))
			return actions[i].run(argv + 1, actions[i].syntax, error);
		strlist_add(names, ARGV(actions[i].name));
		verbatim(help, "  pgdyno ", actions[i].syntax.usage);
		paragraph(help, "      ", "%s", actions[i].syntax.summary);
	}

	if (!streq(argv[1], "--help") && !streq(argv[1], "-h"))
		return refuse(error, "\"cluster\" takes create, start, stop, destroy, "
							 "list, env or psql") ||
			   text_suggest(error, argv[1] ? argv[1] : "",
							strlist_vector(names), NULL) ||
			   error_hint(error, "\"pgdyno cluster --help\" says more");
	writer_section(help, NULL);
	paragraph(help, "", "Example:");
	verbatim(help, "  ", actions[0].syntax.example);
	return print_text(help->text->str, error);
}
