/*
 * main.c
 *	  The table of subcommands, and how their errors are shown.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cluster/sql.h"
#include "cmd/cmd.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/scratch.h"
#include "common/text.h"
#include "config.h"

#define EXIT_USAGE 2

static const struct
{
	const char *name;
	bool (*run)(char **argv, GError **error);
	const char *summary;
	bool keeps_environment; /* may reach a server that is not ours */
} commands[] = {
	{"build", cmd_build, "build PostgreSQL, and print where it is installed",
	 false},
	{"tree", cmd_tree, "write the patched source out as a git repository",
	 false},
	{"cluster", cmd_cluster, "create and manage private test clusters", false},
	{"run", cmd_run, "measure one server, and show its lock waits", false},
	{"compare", cmd_compare,
	 "say whether one server is faster or slower than another", false},
	{"survey", cmd_survey, "find the workloads in which two servers differ",
	 false},
	{"search", cmd_search, "find statements that one server runs much slower",
	 false},
	{"workloads", cmd_workloads, "list the suite of workloads", false},
	{"bisect", cmd_bisect, "find the commit or release that changed the speed",
	 false},
	{"track", cmd_track, "follow a branch, and measure its commits", false},
	{"validate", cmd_validate,
	 "test and measure a mailed patch, and write the reply", false},
	{"replay", cmd_replay, "run a published test on today's PostgreSQL", false},
	{"slurm", cmd_slurm, "check on, wait for or cancel the jobs of --slurm",
	 false},
	{"trace", cmd_trace, "find the bottleneck of a running server", true},
	{"list", cmd_list, "list the stored results", false},
	{"report", cmd_report, "show a stored result again, as text, HTML or data",
	 false},
	{"export", cmd_export, "write a result to a file, to send it to someone",
	 false},
	{"import", cmd_import, "add an exported file to the stored results", false},
	{"doctor", cmd_doctor, "check this machine, and measure its noise", false},
	{"gc", cmd_gc, "remove unused builds to free disk space", false},
	{"agent", cmd_agent, "internal: the remote end of --host and --slurm",
	 false},
};

static int chosen_status = -1;

void
exit_with(int status)
{
	chosen_status = status;
}

static bool
print_help(GError **error)
{
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);

	paragraph(writer, "", "pgdyno is a dynamometer for PostgreSQL.");
	writer_section(writer, NULL);
	paragraph(writer, "Usage: ", "pgdyno COMMAND [OPTION...]");
	writer_section(writer, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
	{
		g_autofree char *lead = g_strdup_printf("  %-11s", commands[i].name);

		paragraph(writer, lead, "%s", commands[i].summary);
	}
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "\"pgdyno COMMAND --help\" lists a command's options.");
	return print_text(writer->text->str, error);
}

static bool
dispatch(char **argv, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	if (!argv[0])
		return refuse(error, "no command was given") ||
			   error_hint(error, "\"pgdyno --help\" lists them");
	if (streq(argv[0], "help") && argv[1])
		return dispatch((char **) ARGV(argv[1], "--help"), error);
	if (g_strv_contains(ARGV("--help", "-h", "-?", "help"), argv[0]))
		return print_help(error);
	if (g_strv_contains(ARGV("--version", "-V"), argv[0]))
		return print_text("pgdyno " PGDYNO_VERSION "\n", error);

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
	{
		if (streq(argv[0], commands[i].name))
		{
			if (!commands[i].keeps_environment)
				sql_forget_environment();
			/* gc does this itself, and says how much. */
			if (commands[i].run != cmd_gc)
				scratch_sweep(SWEEP_OWN);
			return commands[i].run(argv, error);
		}
		g_ptr_array_add(names, (char *) commands[i].name);
	}
	return refuse(error, "there is no command \"%s\"", argv[0]) ||
		   text_suggest(error, argv[0], strlist_vector(names),
						"\"pgdyno --help\" lists them");
}

static bool
is_home_writable(void)
{
	g_autofree char *home = home_peek(".");

	return home && access(home, W_OK) == 0;
}

/*
 * A closed standard descriptor would pass to the next file that we open, and
 * our messages would go into that.  Its stand-in is open the wrong way round,
 * so that using it still fails.
 */
static void
reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 &&
			open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
			exit(EXIT_FAILURE);
}

/* The locale stays "C", so numbers read and print alike everywhere. */
int
main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	reserve_standard_descriptors();

	/* The server's user must be able to read what root builds. */
	if (geteuid() == 0)
		umask(022);
	interrupt_init();

	if (dispatch(argv + 1, &error))
		return MAX(chosen_status, EXIT_SUCCESS);
	if (error_matches(error,
					  "(shared memory segment|semaphores).*No space left"))
		error_hint(&error,
				   "this is not about disk space: make room in /dev/shm, or "
				   "raise the limits that \"ipcs -l\" shows");
	else if (error_is_full_disk(error))
		error_hint(
			&error,
			"to make room, run pgdyno gc, or set PGDYNO_HOME to a larger disk");
	else if (error_fields(error)->hints->len == 0 &&
			 error_matches(error, "Permission denied|Read-only file system") &&
			 !is_home_writable())
		error_hint(&error, HOME_ADVICE);
	if (interrupt_signal() != SIGPIPE)
		console_error(error);

	/* Dying of the signal tells a shell to stop the loop that we are in. */
	if (interrupt_signal())
	{
		signal(interrupt_signal(), SIG_DFL);
		raise(interrupt_signal());
	}
	if (chosen_status >= 0)
		return chosen_status;
	return error_is(error, DYNO_ERROR_USAGE) ? EXIT_USAGE : EXIT_FAILURE;
}
