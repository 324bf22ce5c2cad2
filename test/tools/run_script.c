/*
 * run_script.c
 *	  Our clients behind a few of pgbench's options, so that a test can give
 *	  both the same work.
 *
 * It connects as the PG* variables say.  Clients run one after another.
 */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/interrupt.h"
#include "common/text.h"
#include "driver/client.h"

typedef struct Options
{
	Program *program;
	json_t *variables;
	int protocol;
	int clients;
	int transactions;
	gint64 seed;
} Options;

static bool
add_script(Program *program, const char *argument, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(argument, "@", 2);
	g_autofree char *text = text_read(parts[0], TEXT_FILE_LIMIT_MB, error);
	Script script = {parts[0], text, parts[1] ? atoi(parts[1]) : 1};

	return text && program_add(program, &script, error);
}

static bool
read_options(Options *options, char **argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_auto(GStrv) args = g_strdupv(argv);
	g_auto(GStrv) files = NULL;
	g_auto(GStrv) definitions = NULL;
	g_autofree char *protocol = NULL;
	const GOptionEntry entries[] = {
		{"file", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &files, "", ""},
		{"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &definitions, "", ""},
		{"protocol", 'M', 0, G_OPTION_ARG_FILENAME, &protocol, "", ""},
		{"client", 'c', 0, G_OPTION_ARG_INT, &options->clients, "", ""},
		{"transactions", 't', 0, G_OPTION_ARG_INT, &options->transactions, "",
		 ""},
		{"random-seed", 0, 0, G_OPTION_ARG_INT64, &options->seed, "", ""},
		{0}};

	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse_strv(context, &args, error))
		return false;
	if (!files)
		return refuse(error, "no script was given");
	for (char **file = files; *file; file++)
		if (!add_script(options->program, *file, error))
			return false;
	for (char **each = definitions; each && *each; each++)
	{
		g_auto(GStrv) parts = g_strsplit(*each, "=", 2);

		json_object_set_new(options->variables, parts[0],
							json_string(parts[1]));
	}
	if (protocol)
		options->protocol =
			text_choose(protocol, protocol_names, "protocol", error);
	return options->protocol >= 0;
}

static bool
run_transaction(Client *client, GError **error)
{
	ClientState state = client_begin(client, error);

	while (state == CLIENT_WAITING || state == CLIENT_SLEEPING)
	{
		if (state == CLIENT_WAITING)
			poll(&(struct pollfd){PQsocket(client->conn), client_events(client),
								  0},
				 1, -1);
		else
			while (clock_seconds() < client->wake_time)
				g_usleep(100);
		state = client_resume(client, error);
	}
	return state == CLIENT_IDLE;
}

static bool
run_client(const Options *options, int id, GError **error)
{
	const char *const none[] = {NULL};
	PGconn *conn = sql_connect(none, none, error);
	Client *client;
	bool success = true;

	if (!conn)
		return false;
	client = client_new(conn, options->program, options->protocol,
						options->variables, id, options->seed);
	for (int i = 0; i < options->transactions && success; i++)
		success = run_transaction(client, error);
	client_free(client);
	return success;
}

int
main(int argc, char **argv)
{
	g_autoptr(Program) program = program_new();
	g_autoptr(json_t) variables = json_object();
	g_autoptr(GError) error = NULL;
	Options options = {program, variables, PROTOCOL_SIMPLE, 1, 1, 0};
	bool success = read_options(&options, argv, &error);

	for (int id = 0; id < options.clients && success; id++)
		success = run_client(&options, id, &error);
	if (success)
		return 0;

	/*
	 * As in pgbench, 1 is for a script that is refused, 2 for one that fails.
	 */
	fprintf(stderr, "%s\n", error->message);
	return error_is(error, DYNO_ERROR_FAILED) ? 2 : 1;
}
