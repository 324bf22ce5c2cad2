/*
 * boot.c
 *	  Booting a kernel on another machine, and verifying that it runs.
 *
 * A machine that falls back to its old kernel answers ssh just like one that
 * runs the new kernel.  Without a check, we would blame the wrong commit.
 */
#include "remote/boot.h"

#include <stdio.h>

#include "common/command.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "store/kernel.h"

#define CANNOT_BUILD 125
#define RETRY_SECONDS 0.5

/* The log is rotated before a boot, and a hook that overfills it is killed. */
#define ROTATE_LOG_MB 16
#define LOG_LIMIT_MB 256

typedef struct HookOutput
{
	char *release; /* that the hook has announced */
	char *tail;	   /* the last lines of its other output */
} HookOutput;

static const char *
boot_id_of(const SshConn *conn)
{
	return conn ? json_text_at(ssh_conn_kernel(conn), "boot_id") : NULL;
}

SshConn *
boot_await(const SshHost *host, const char *old_boot, GError **error)
{
	double deadline = clock_seconds() + host->boot_timeout;
	g_autofree char *waited = text_duration(host->boot_timeout);

	for (;;)
	{
		g_autoptr(GError) problem = NULL;
		g_autoptr(SshConn) conn =
			ssh_conn_open(host->name, host->boot_hook != NULL, &problem);

		if (conn && !(old_boot && streq(boot_id_of(conn), old_boot)))
			return g_steal_pointer(&conn);
		if (!conn && !error_is(problem, DYNO_ERROR_LOST))
		{
			g_propagate_error(error, g_steal_pointer(&problem));
			return NULL;
		}
		if (clock_seconds() > deadline)
		{
			error_set(error, DYNO_ERROR_LOST, "%s has not %s after %s",
					  host->name, conn ? "rebooted" : "come up", waited);
			error_inherit(error, problem);
			return NULL;
		}
		console_progress("waiting for %s to come up", host->name);
		if (!interrupt_wait(-1, RETRY_SECONDS, error))
			return NULL;
	}
}

static bool
check_not_this_machine(const SshHost *host, const SshConn *conn, GError **error)
{
	g_autoptr(json_t) ours = kernel_identity();

	return !conn || !streq(boot_id_of(conn), json_text_at(ours, "boot_id")) ||
		   refuse(error,
				  "%s is the machine that pgdyno runs on, which it never "
				  "reboots",
				  host->name) ||
		   error_hint(error, "give --host another machine or a virtual one");
}

bool
boot_probe(const SshHost *host, SshConn **conn, GError **error)
{
	if (!*conn && !(*conn = ssh_conn_open(host->name, true, error)))
	{
		if (!error_is(*error, DYNO_ERROR_LOST))
			return false;
		g_clear_error(error);
	}
	return check_not_this_machine(host, *conn, error);
}

static void
on_hook_line(const char *line, void *arg)
{
	HookOutput *output = arg;
	char *release = text_capture("^release=(\\S+)", line);
	g_autofree char *all = g_strconcat(output->tail, "\n", line, NULL);

	if (release)
	{
		g_free(output->release);
		output->release = release;
		return;
	}
	console_progress("the boot hook: %s", line);
	g_free(output->tail);
	output->tail = text_last_lines(g_strchug(all), 8);
}

static bool
rotate_log(const char *log, GError **error)
{
	g_autofree char *old = g_strconcat(log, ".old", NULL);

	return tree_bytes(log) < ROTATE_LOG_MB << 20 || rename(log, old) == 0 ||
		   fail_errno(error, "rename", log);
}

/* Gives the release that the hook has announced, if it has. */
static bool
run_hook(const SshHost *host, const char *revision, char **release,
		 GError **error)
{
	g_autofree char *logs = home_dir("logs", error);
	g_autofree char *log = logs ? path_join(logs, "boot-hook.log") : NULL;
	g_autoptr(GPtrArray) args = strlist_new(host->boot_hook);
	g_auto(GStrv) env = g_get_environ();
	HookOutput output = {.tail = g_strdup("")};
	bool success;

	strlist_add(args, ARGV(revision));
	env = g_environ_setenv(env, "PGDYNO_HOST", host->name, TRUE);
	env = g_environ_setenv(env, "PGDYNO_SSH", ssh_conn_program(), TRUE);
	env = g_environ_setenv(env, "PGDYNO_REPO", host->repo ? host->repo : ".",
						   TRUE);
	env = g_environ_setenv(env, "PGDYNO_PROGRAM", own_program(), TRUE);
	success = log && rotate_log(log, error) &&
			  command_run(&(Command){.argv = strlist_vector(args),
									 .env = env,
									 .log = log,
									 .log_limit_mb = LOG_LIMIT_MB,
									 .timeout = host->hook_timeout,
									 .on_line = on_hook_line,
									 .arg = &output},
						  NULL, error);
	if (error_fields(*error)->exit_status == CANNOT_BUILD)
	{
		g_clear_error(error);
		error_set(error, DYNO_ERROR_UNBUILDABLE,
				  "the boot hook cannot build this kernel");
	}
	else if (!success && !error_is_interrupt(*error))
		g_prefix_error(error, "the boot hook failed for %s: ", revision);
	if (!success && *output.tail)
	{
		error_detail(error, "%s", output.tail);
		error_hint(error, "the hook's full output is in %s", log);
	}
	g_free(output.tail);
	*release = output.release;
	return success;
}

/* "6.1.0-9" names 6.1.0-9-amd64, and not 6.1.0-90-amd64. */
static bool
names_release(const char *name, const char *release)
{
	return g_str_has_prefix(release, name) &&
		   !g_ascii_isalnum(release[strlen(name)]);
}

/* At least one check must be possible, and every possible check must pass. */
static bool
verify_release(const char *revision, const char *announced, const char *release,
			   GError **error)
{
	bool is_commit = text_matches("^[0-9a-f]{40,}\\z", revision);
	bool is_release = text_matches("^\\d+\\.\\d+", revision);
	g_autofree char *commit =
		is_commit ? text_capture("-g([0-9a-f]{7,})\\b", release) : NULL;

	if (!announced && !commit && !is_release)
		return refuse(error, "cannot verify that the running kernel, %s, is %s",
					  release, revision) ||
			   error_hint(
				   error,
				   "have the boot hook print release=RELEASE, as \"uname "
				   "-r\" will give it");
	if ((!announced || streq(announced, release)) &&
		(!commit || g_str_has_prefix(revision, commit)) &&
		(!is_release || names_release(revision, release)))
		return true;
	error_set(error, DYNO_ERROR_UNBUILDABLE,
			  "the wrong kernel booted: %s, and not %s", release,
			  announced && !streq(announced, release) ? announced : revision);
	return false;
}

/*
 * Two commits may have the same release string, but their build times differ.
 */
static bool
verify_distinct(const char *revision, const json_t *kernel, json_t *seen,
				GError **error)
{
	g_autofree char *identity =
		g_strjoin(" ", json_text_at(kernel, "kernel"),
				  json_text_at(kernel, "kernel_version"),
				  json_text_at(kernel, "kernel_command_line"), NULL);
	const char *earlier = json_text_at(seen, identity);

	if (earlier && !streq(earlier, revision))
	{
		error_set(error, DYNO_ERROR_UNBUILDABLE,
				  "the wrong kernel booted: %s, which already booted for %s",
				  json_text_at(kernel, "kernel"), earlier);
		return false;
	}
	json_put_text(seen, identity, revision);
	return true;
}

bool
boot_kernel(const SshHost *host, const char *revision, json_t *seen,
			SshConn **conn, GError **error)
{
	g_autofree char *old_boot = NULL;
	g_autofree char *announced = NULL;

	if (!boot_probe(host, conn, error))
		return false;
	old_boot = g_strdup(boot_id_of(*conn));
	g_clear_pointer(conn, ssh_conn_close);
	if (!run_hook(host, revision, &announced, error))
		return false;
	if (!(*conn = boot_await(host, old_boot, error)))
		return error_recast(error, DYNO_ERROR_LOST, DYNO_ERROR_UNBUILDABLE);
	return check_not_this_machine(host, *conn, error) &&
		   verify_release(revision, announced,
						  json_text_at(ssh_conn_kernel(*conn), "kernel"),
						  error) &&
		   verify_distinct(revision, ssh_conn_kernel(*conn), seen, error);
}
