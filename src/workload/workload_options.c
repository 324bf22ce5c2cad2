/*
 * workload_options.c
 *	  The options that workload.ini and the command line have in common.
 */
#include "workload/workload_options.h"

#include "common/json.h"
#include "common/text.h"

#define LOWEST_RATE 0.1
#define HIGHEST_RATE 1e8
#define SHORTEST_LIMIT_MS 0.001
#define LONGEST_LIMIT_MS 1e9
#define MOST_REPEATS 1000000000

static const char *const auth_names[] = {"trust", "scram-sha-256", NULL};

bool
workload_read_flag(const char *key, const char *text, bool *flag,
				   GError **error)
{
	int choice = text_choose(
		text, ARGV("no", "yes", "off", "on", "false", "true"), key, error);

	*flag = choice % 2 == 1;
	return choice >= 0;
}

static bool
read_number(const char *what, const char *text, double low, double high,
			double *number, GError **error)
{
	char *end;

	*number = g_ascii_strtod(text, &end);
	return (end != text && !*end && *number >= low && *number <= high) ||
		   refuse(error, "\"%s\" is not a valid %s", text, what) ||
		   error_hint(error, "give a number from %g to %.0f", low, high);
}

static bool
read_count(const char *what, const char *text, int low, int *count,
		   GError **error)
{
	gint64 number = 0;
	bool is_valid =
		g_ascii_string_to_signed(text, 10, low, MOST_REPEATS, &number, NULL);

	*count = (int) number;
	return is_valid ||
		   refuse(error, "\"%s\" is not a valid number of %s", text, what) ||
		   error_hint(error, "give a whole number from %d to %d", low,
					  MOST_REPEATS);
}

static bool
set_program(Workload *workload, const char *text, GError **error)
{
	g_autoptr(GError) problem = NULL;

	g_clear_pointer(&workload->client_program, g_strfreev);
	if (!g_shell_parse_argv(text, NULL, &workload->client_program, &problem))
		return refuse(error, "the program cannot be split into words: %s",
					  problem->message);
	for (char **word = workload->client_program; *word; word++)
		if (text_matches("^(\\d?>>?|<|\\||&&|>/\\S+)$", *word))
			return refuse(error,
						  "a program is run without a shell, so it "
						  "cannot have \"%s\"",
						  *word) ||
				   error_hint(error, "its output is dropped anyway; for a "
									 "pipeline, write /bin/sh -c '...'");
	return true;
}

static bool
compile_again(Workload *workload, GError **error)
{
	g_autoptr(Program) earlier = workload->program;

	workload->program = program_new();
	workload->program->plans_only = earlier->plans_only;
	workload->program->in_turn = earlier->in_turn;
	for (guint i = 0; i < workload->scripts->len; i++)
	{
		const Script *script = workload->scripts->pdata[i];

		if (script->text && !program_add(workload->program, script, error))
			return false;
	}
	return true;
}

static bool
set_client_option(ClientOptions *options, const char *key, const char *text,
				  GError **error)
{
	int tries;

	if (streq(key, "connect"))
		return workload_read_flag(key, text, &options->connect, error);
	if (streq(key, "rate"))
		return read_number("rate", text, LOWEST_RATE, HIGHEST_RATE,
						   &options->rate, error);
	if (streq(key, "latency_limit"))
	{
		if (!read_number("latency limit in ms", text, SHORTEST_LIMIT_MS,
						 LONGEST_LIMIT_MS, &options->latency_limit, error))
			return false;
		options->latency_limit /= 1000;
		return true;
	}
	if (!read_count("tries", text, 0, &tries, error))
		return false;
	options->max_retries = tries == 0 ? INT_MAX : tries - 1;
	return true;
}

static bool
set_option(Workload *workload, const char *key, const char *text,
		   GError **error)
{
	int choice;

	if (streq(key, "program"))
		return set_program(workload, text, error);
	if (streq(key, "plan_only") || streq(key, "in_turn"))
		return workload_read_flag(key, text,
								  streq(key, "in_turn")
									  ? &workload->program->in_turn
									  : &workload->program->plans_only,
								  error) &&
			   compile_again(workload, error);
	if (streq(key, "transactions"))
		return read_count(key, text, 1, &workload->load_transactions, error);
	if (streq(key, "auth"))
		return g_ascii_strcasecmp(text, "scram") == 0 ||
			   text_choose(text, auth_names, "authentication method", error) >=
				   0;
	if (streq(key, "measure"))
	{
		choice = text_choose(text, measured_names, "thing to measure", error);
		workload->measured = (Measured) MAX(choice, 0);
		return choice >= 0;
	}
	if (streq(key, "standby"))
	{
		choice = text_choose(text, ARGV("none", "async", "sync"),
							 "kind of standby", error);
		workload->standby = (Standby) MAX(choice, 0);
		return choice >= 0;
	}
	return set_client_option(&workload->client_options, key, text, error);
}

bool
workload_set_options(Workload *workload, const json_t *options, GError **error)
{
	for (const char *const *key = ARGV(WORKLOAD_OPTION_KEYS); *key; key++)
	{
		const char *text = json_text_at(options, *key);

		if (!text)
			continue;
		if (!set_option(workload, *key, text, error))
			return false;
		json_put_text(workload->options, *key, text);
	}
	return true;
}

bool
initdb_args_add(json_t *array, char *const *args, GError **error)
{
	for (; args && *args; args++)
	{
		if (!cluster_check_initdb_arg(*args, error))
			return false;
		json_array_append_new(array, json_string(*args));
	}
	return true;
}

json_t *
workload_initdb_args(const Workload *workload)
{
	json_t *args = json_array();

	if (text_matches("(?i)^scram", json_text_at(workload->options, "auth")))
		json_array_append_new(args, json_string("--auth-local=scram-sha-256"));
	json_array_extend(args, workload->initdb_args);
	return args;
}

static bool
check_pairs(const Workload *workload, bool uses_pgbench, GError **error)
{
	const ClientOptions *options = &workload->client_options;
	const Program *program = workload->program;
	bool is_program = workload->client_program != NULL;
	bool is_wal = workload->measured != MEASURED_LOAD;
	bool has_rate = options->rate > 0;
	const char *pgbench =
		program->unsupported ? program->unsupported : "--driver pgbench";
	const struct
	{
		bool holds;
		const char *first;
		const char *second;
	} clashes[] = {
		{is_program && g_array_index(workload->clients, int,
									 workload->clients->len - 1) > 1,
		 "--program", "more than one client"},
		{is_program && options->connect, "--program", "--connect"},
		{is_program && options->max_retries > 0, "--program", "--max-tries"},
		{is_program && program->plans_only, "--program", "--plan-only"},
		{is_program && uses_pgbench, "--program", pgbench},
		{workload->is_job && has_rate, "a job", "--rate"},
		{workload->is_job && workload->load_transactions > 0, "a job",
		 "--transactions"},
		{is_wal && has_rate, "--measure", "--rate"},
		{is_wal && workload->standby != STANDBY_NONE, "--measure", "--standby"},
		{is_wal && program->plans_only, "--measure", "--plan-only"},
		{is_wal && uses_pgbench, "--measure", pgbench},
		{program->plans_only && workload->protocol == PROTOCOL_PREPARED,
		 "--plan-only", "--protocol prepared"},
		{program->plans_only && uses_pgbench, "--plan-only", pgbench},
		{program->in_turn && uses_pgbench, "several scripts in turn", pgbench},
		{program->copies && uses_pgbench, "COPY through the client", pgbench}};

	for (size_t i = 0; i < G_N_ELEMENTS(clashes); i++)
		if (clashes[i].holds)
			return refuse(error, "%s: these do not go together: %s, and %s",
						  workload->name, clashes[i].first,
						  clashes[i].second) ||
				   error_hint(error, "leave out one of them");
	return is_wal || workload->load_transactions == 0 ||
		   refuse(error,
				  "--transactions is the size of the load of --measure") ||
		   error_hint(error, "add --measure, or give the length of a round "
							 "with --round");
}

bool
workload_settle_options(Workload *workload, bool uses_pgbench, GError **error)
{
	if (workload->measured == MEASURED_DECODING ||
		workload->measured == MEASURED_APPLY)
		json_put_text(workload->settings, "wal_level", "logical");

	/* The built-in workloads turn it off, and would wait for no standby. */
	if (workload->standby == STANDBY_SYNC &&
		streq(json_text_at(workload->settings, "synchronous_commit"), "off"))
		json_put_text(workload->settings, "synchronous_commit", "on");
	return check_pairs(workload, uses_pgbench || workload->program->unsupported,
					   error);
}
