/*
 * command.h
 *	  Running other programs, always from an argument vector.
 */
#ifndef COMMON_COMMAND_H
#define COMMON_COMMAND_H

#include <sys/types.h>

#include "common/account.h"

typedef struct Command
{
	const char *const *argv;
	const char *dir;		/* NULL for ours */
	char **env;				/* NULL for ours */
	const char *input;		/* text for standard input */
	const char *input_file; /* or a file */
	bool shares_input;		/* or our own */
	const char *log;		/* a file to append all output to */
	int log_limit_mb; /* command_run() ends it past this size, unless it is 0 */
	bool merge_output;	  /* without a log: give standard error as output too */
	double grace_seconds; /* allowed for finishing after an interrupt */
	double timeout;		  /* seconds, or 0 for none */
	guint32 aslr_seed;	  /* if not 0, seeds where the program's memory lies */
	const Account *account; /* NULL to run as ourselves */
	bool outlives_us;		/* else it gets SIGTERM when we die... */
	int death_signal;		/* ...or this */

	/* With a log: called for each line of output */
	void (*on_line)(const char *line, void *arg);
	void *arg;
} Command;

/*
 * Runs a program to its end, and gives its standard output if "output" is not
 * NULL.  Any exit status but 0 is an error that quotes what the program said.
 * An interrupt ends the program and all that it started.
 */
extern bool command_run(const Command *command, char **output, GError **error);

/* The trimmed output of a quick program, or NULL if it fails. */
extern char *command_ask(const char *const *argv);
extern char *command_ask_as(const Account *account, const char *const *argv);

/* Starts a program that writes to its log, and returns its pid, or -1. */
extern pid_t command_start(const Command *command, GError **error);

/*
 * Starts a program to talk to.  *channel is its input and output, and
 * *complaints its standard error.
 */
extern pid_t command_connect(const Command *command, int *channel,
							 int *complaints, GError **error);

/*
 * Gives such a program some seconds to exit, and then ends it and all that it
 * started, with SIGTERM if that will do.  Returns its exit status, or -1.
 */
extern int command_end(pid_t leader, double grace_seconds);

/* The CPUs that we and our children may use. */
extern int cpu_count(void);

/* The CPU time of all the programs that have ended. */
extern double command_cpu_seconds(void);

/* Fails, naming the Debian package, unless the program is on PATH. */
extern bool command_require(const char *program, const char *package,
							GError **error);
extern bool command_exists(const char *program);

/* The few variables that programs need, with the C locale. */
extern char **command_plain_env(void);

#endif /* COMMON_COMMAND_H */
