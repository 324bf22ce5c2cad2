/*
 * boot.c
 *	  Having another machine boot a kernel, and making sure that it did.
 *
 * A machine that falls back to its old kernel answers as promptly as one that
 * runs the new.  Measuring it would blame a commit for what it never did.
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

/* Between boots the log is set aside at one size; a hook is ended at another.
 */
#define ROTATE_LOG_MB 16
#define LOG_LIMIT_MB 256

typedef struct Hearing
{
	char *release; /* that the hook has announced */
	char *tail;	   /* of what else it said */
} Hearing;

static const char *
boot_id_of(const Link *link)
{
	return link ? json_text_at(link_kernel(link), "boot_id") : NULL;
}

Link *
boot_await(const Venue *venue, const char *old_boot, GError **error)
{
	double deadline = clock_seconds() + venue->boot_timeout;
	g_autofree char *patience = text_duration(venue->boot_timeout);

	for (;;)
	{
		g_autoptr(GError) problem = NULL;
		g_autoptr(Link) link =
			link_open(venue->host, venue->boot_hook != NULL, &problem);

		if (link && !(old_boot && streq(boot_id_of(link), old_boot)))
			return g_steal_pointer(&link);
		if (!link && !error_is(problem, DYNO_ERROR_LOST))
		{
			g_propagate_error(error, g_steal_pointer(&problem));
			return NULL;
		}
		if (clock_seconds() > deadline)
		{
			g_set_error(error, DYNO_ERROR, DYNO_ERROR_LOST,
						"%s has not %s after %s%s", venue->host,
						link ? "rebooted" : "come up", patience,
						problem && strchr(problem->message, '\n')
							? strchr(problem->message, '\n')
							: "");
			return NULL;
		}
		console_progress("waiting for %s to come up", venue->host);
		if (!interrupt_wait(-1, RETRY_SECONDS, error))
			return NULL;
	}
}

static bool
check_elsewhere(const Venue *venue, const Link *link, GError **error)
{
	g_autoptr(json_t) ours = kernel_identity();

	return !link || !streq(boot_id_of(link), json_text_at(ours, "boot_id")) ||
		   refuse(error,
				  "%s is the machine that pgdyno runs on, which it never "
				  "reboots" HINT "give --host another machine or a virtual one",
				  venue->host);
}

bool
boot_probe(const Venue *venue, Link **link, GError **error)
{
	if (!*link && !(*link = link_open(venue->host, true, error)))
	{
		if (!error_is(*error, DYNO_ERROR_LOST))
			return false;
		g_clear_error(error);
	}
	return check_elsewhere(venue, *link, error);
}

static void
hear_hook(const char *line, void *arg)
{
	Hearing *hearing = arg;
	char *release = text_capture("^release=(\\S+)", line);
	g_autofree char *all = g_strconcat(hearing->tail, "\n", line, NULL);

	if (release)
	{
		g_free(hearing->release);
		hearing->release = release;
		return;
	}
	console_progress("the boot hook: %s", line);
	g_free(hearing->tail);
	hearing->tail = text_last_lines(g_strchug(all), 8);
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
run_hook(const Venue *venue, const char *revision, char **release,
		 GError **error)
{
	g_autofree char *logs = home_dir("logs", error);
	g_autofree char *log = logs ? path_join(logs, "boot-hook.log") : NULL;
	g_autoptr(GPtrArray) args =
		args_new((const char *const *) venue->hook_words);
	g_auto(GStrv) env = g_get_environ();
	Hearing hearing = {.tail = g_strdup("")};
	int status = 0;
	bool success;

	args_add(args, ARGV(revision));
	env = g_environ_setenv(env, "PGDYNO_HOST", venue->host, TRUE);
	env = g_environ_setenv(env, "PGDYNO_SSH", link_ssh(), TRUE);
	env = g_environ_setenv(env, "PGDYNO_REPO", venue->repo ? venue->repo : ".",
						   TRUE);
	env = g_environ_setenv(env, "PGDYNO_PROGRAM", own_program(), TRUE);
	success = log && rotate_log(log, error) &&
			  command_run(&(Command){.argv = args_end(args),
									 .env = env,
									 .log = log,
									 .log_limit_mb = LOG_LIMIT_MB,
									 .timeout = venue->hook_timeout,
									 .on_line = hear_hook,
									 .arg = &hearing,
									 .exit_status = &status},
						  NULL, error);
	if (status == CANNOT_BUILD)
	{
		g_clear_error(error);
		g_set_error(error, DYNO_ERROR, DYNO_ERROR_UNBUILDABLE,
					"the boot hook cannot build it");
	}
	else if (!success && !error_is_interrupt(*error))
		g_prefix_error(error, "the boot hook, for %s: ", revision);
	if (!success && *hearing.tail)
		error_append(error, DETAIL "%s" HINT "the rest is in %s", hearing.tail,
					 log);
	g_free(hearing.tail);
	*release = hearing.release;
	return success;
}

/* "6.1.0-9" names 6.1.0-9-amd64, and not 6.1.0-90-amd64. */
static bool
names_release(const char *name, const char *release)
{
	return g_str_has_prefix(release, name) &&
		   !g_ascii_isalnum(release[strlen(name)]);
}

/* Whatever can be checked must agree, and something must be checked. */
static bool
verify_release(const char *revision, const char *announced, const char *release,
			   GError **error)
{
	bool is_commit = text_matches("^[0-9a-f]{40,}\\z", revision);
	bool is_release = text_matches("^\\d+\\.\\d+", revision);
	g_autofree char *commit =
		is_commit ? text_capture("-g([0-9a-f]{7,})\\b", release) : NULL;

	if (!announced && !commit && !is_release)
		return refuse(error,
					  "nothing shows that the kernel %s is %s" HINT
					  "have the boot hook print release=RELEASE, as \"uname "
					  "-r\" will give it",
					  release, revision);
	if ((!announced || streq(announced, release)) &&
		(!commit || g_str_has_prefix(revision, commit)) &&
		(!is_release || names_release(revision, release)))
		return true;
	g_set_error(error, DYNO_ERROR, DYNO_ERROR_UNBUILDABLE,
				"the wrong kernel booted: %s, and not %s", release,
				announced && !streq(announced, release) ? announced : revision);
	return false;
}

/* Neighbouring commits may have one release, but never one time of building. */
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
		g_set_error(error, DYNO_ERROR, DYNO_ERROR_UNBUILDABLE,
					"the wrong kernel booted: the same %s as for %s",
					json_text_at(kernel, "kernel"), earlier);
		return false;
	}
	json_put_text(seen, identity, revision);
	return true;
}

bool
boot_kernel(const Venue *venue, const char *revision, json_t *seen, Link **link,
			GError **error)
{
	g_autofree char *old_boot = NULL;
	g_autofree char *announced = NULL;

	if (!boot_probe(venue, link, error))
		return false;
	old_boot = g_strdup(boot_id_of(*link));
	g_clear_pointer(link, link_close);
	if (!run_hook(venue, revision, &announced, error))
		return false;
	if (!(*link = boot_await(venue, old_boot, error)))
		return error_recast(error, DYNO_ERROR_LOST, DYNO_ERROR_UNBUILDABLE);
	return check_elsewhere(venue, *link, error) &&
		   verify_release(revision, announced,
						  json_text_at(link_kernel(*link), "kernel"), error) &&
		   verify_distinct(revision, link_kernel(*link), seen, error);
}
