/*
 * ssh_runner.c
 *	  A runner that passes its requests to an agent on another machine.
 */
#include "remote/ssh_runner.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/scratch.h"
#include "remote/boot.h"
#include "remote/build_transfer.h"
#include "remote/serialize.h"

typedef struct SshRunner
{
	Runner runner;
	SshHost host;
	Fd host_lock;
	SshConn *conn;	  /* NULL while there is none */
	json_t *prefixes; /* remote ones by local ones, for this connection */
	json_t *kernels;  /* for boot_kernel() */
	json_t *booted;	  /* revisions booted before, and so already built */
	char *kernel;	  /* its release at the start, if there is no boot hook */
} SshRunner;

/* A second connection of ours to one host would end the first one's agent. */
static bool
lock_host(SshRunner *remote, GError **error)
{
	g_autofree char *locks_dir = home_dir("links", error);
	g_autofree char *name = g_uri_escape_string(remote->host.name, NULL, FALSE);
	g_autofree char *path =
		locks_dir ? g_strconcat(locks_dir, "/", name, ".lock", NULL) : NULL;

	return path &&
		   (remote->host_lock = lock_take(
				path, "another pgdyno to finish with that host", error)) >= 0;
}

/*
 * With a boot hook the machine may be down, and the answer is an empty object.
 */
static json_t *
connect_and_ask(SshRunner *remote, const char *what, GError **error)
{
	const SshHost *host = &remote->host;

	if (!lock_host(remote, error))
		return NULL;
	if (host->boot_hook)
		return boot_probe(host, &remote->conn, error) ? json_object() : NULL;
	if (!(remote->conn = ssh_conn_open(host->name, false, error)))
		return NULL;
	remote->kernel =
		g_strdup(json_text_at(ssh_conn_kernel(remote->conn), "kernel"));
	return ssh_conn_ask(remote->conn, json_pack("{s:s}", "ask", what), NULL,
						error);
}

static json_t *
describe(Runner *runner, GError **error)
{
	SshRunner *remote = (SshRunner *) runner;
	json_t *machine = connect_and_ask(remote, "describe", error);

	json_put_text(machine, "host", remote->host.name);
	return machine;
}

static bool
reconnect(SshRunner *remote, GError **error)
{
	const char *kernel;

	json_object_clear(remote->prefixes);
	if (!(remote->conn = boot_await(&remote->host, NULL, error)))
		return error_recast(error, DYNO_ERROR_LOST, DYNO_ERROR_FAILED);
	kernel = json_text_at(ssh_conn_kernel(remote->conn), "kernel");
	return !remote->kernel || streq(kernel, remote->kernel) ||
		   fail(error,
				"%s now runs kernel %s, but measuring began on kernel %s",
				remote->host.name, kernel, remote->kernel) ||
		   error_hint(
			   error,
			   "boot the earlier kernel again, or start a new measurement");
}

static char *
find_build(SshRunner *remote, const Build *build, const char *stamp,
		   GError **error)
{
	g_autoptr(json_t) prefix =
		ssh_conn_ask(remote->conn,
					 json_pack("{s:s, s:s, s:s, s:s*}", "ask", "find", "prefix",
							   build->prefix, "stamp", stamp, "release",
							   build_transfer_release(build)),
					 NULL, error);

	return g_strdup(json_string_value(prefix));
}

static char *
send_build(const Build *build, void *arg, GError **error)
{
	SshRunner *remote = arg;
	g_autofree char *stamp = build_transfer_stamp(build->prefix);
	g_autoptr(Scratch) scratch = NULL;
	g_autofree char *path = NULL;
	char *prefix = find_build(remote, build, stamp, error);

	if (prefix || *error || !(scratch = scratch_new(error)))
		return prefix;
	console_note("sending %s to %s", build->spec, remote->host.name);
	path = path_join(scratch->dir, "build.tar");
	if (build_transfer_pack(build, path, error) &&
		ssh_conn_send_build(remote->conn, stamp, path, error) &&
		!(prefix = find_build(remote, build, stamp, error)) && !*error)
		fail(error, "%s was sent to %s, but cannot be found there", build->spec,
			 remote->host.name);
	return prefix;
}

static json_t *
send_request(SshRunner *remote, RunRequest *run, GError **error)
{
	g_autoptr(json_t) reply = json_object();
	json_t *answer;

	if (!build_transfer_cell(run->cell, remote->prefixes, send_build, remote,
							 error))
		return NULL;
	answer = ssh_conn_ask(remote->conn,
						  json_pack("{s:s, s:i, s:o, s:o, s:I}", "ask", "run",
									"kind", run->kind, "cell",
									serialize_cell(run->cell, remote->prefixes),
									"method", serialize_method(&run->method),
									"seed", (json_int_t) run->seed),
						  reply, error);
	if (json_object_get(reply, "method"))
	{
		run->method = deserialize_method(json_object_get(reply, "method"));
		run->failed_side = (int) json_number_at(reply, "failed_side");
		run->unprofiled = g_strdup(json_text_at(reply, "unprofiled"));
	}
	return answer;
}

static json_t *
boot_and_send(SshRunner *remote, RunRequest *run, GError **error)
{
	const char *revision = run->cell->sides[0].kernel;
	double start = clock_seconds();
	double took;
	json_t *answer;
	json_t *details;

	json_object_clear(remote->prefixes);
	if (!boot_kernel(&remote->host, revision, remote->kernels, &remote->conn,
					 error))
	{
		if (error_is(*error, DYNO_ERROR_UNBUILDABLE))
			run->failed_side = 0;
		return NULL;
	}
	took = clock_seconds() - start;
	answer = send_request(remote, run, error);
	details = json_object_get(json_object_get(answer, "sample"), "details");
	json_put_number(details,
					json_object_get(remote->booted, revision) ? "boot_seconds"
															  : "build_seconds",
					took);
	json_object_set_new(remote->booted, revision, json_true());
	json_copy_fields(details, ssh_conn_kernel(remote->conn),
					 ARGV("boot_id", "kernel"));
	return answer;
}

static json_t *
perform(Runner *runner, RunRequest *run, GError **error)
{
	SshRunner *remote = (SshRunner *) runner;
	json_t *answer = NULL;

	if (run->kind == RUN_SIDE_ALONE && run->cell->sides[0].kernel)
		answer = boot_and_send(remote, run, error);
	else if (remote->conn || reconnect(remote, error))
		answer = send_request(remote, run, error);
	if (error_is(*error, DYNO_ERROR_LOST))
		g_clear_pointer(&remote->conn, ssh_conn_close);
	return answer;
}

static void
ssh_runner_free(Runner *runner)
{
	SshRunner *remote = (SshRunner *) runner;

	g_clear_pointer(&remote->conn, ssh_conn_close);
	if (remote->host_lock >= 0)
		close(remote->host_lock);
	json_decref(remote->prefixes);
	json_decref(remote->kernels);
	json_decref(remote->booted);
	g_free(remote->kernel);
	g_free(remote);
}

Runner *
ssh_runner_new(const SshHost *host)
{
	SshRunner *remote = g_new(SshRunner, 1);

	*remote = (SshRunner){.runner = {describe, perform, ssh_runner_free},
						  .host = *host,
						  .host_lock = -1,
						  .prefixes = json_object(),
						  .kernels = json_object(),
						  .booted = json_object()};
	return &remote->runner;
}

json_t *
ssh_runner_capacity(const SshHost *host, GError **error)
{
	g_autoptr(Runner) runner = ssh_runner_new(host);

	return connect_and_ask((SshRunner *) runner, "capacity", error);
}
