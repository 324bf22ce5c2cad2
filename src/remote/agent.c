/*
 * agent.c
 *	  The remote end of --host: it runs requests from standard input.
 *
 * Each request is a line of JSON with an "ask", and gets a line with an
 * "answer" or an "error".  The agent sends the first line, which identifies its
 * own version and the running kernel.
 */
#include "remote/agent.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>

#include "build/release.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "config.h"
#include "measure/runner.h"
#include "remote/build_transfer.h"
#include "remote/lines.h"
#include "remote/serialize.h"
#include "store/kernel.h"
#include "store/machine.h"

#define WATCH_MS 1000

const char *const agent_identity =
	"pgdyno " PGDYNO_VERSION " (source " PGDYNO_SOURCE ")";

/* A file that names the one agent that may serve a caller */
typedef struct Claim
{
	char *path;
	char *token;
} Claim;

/*
 * A broken connection may look open from here for hours, during which we would
 * keep the machine's measuring lock.  So exit when the same caller starts
 * another agent, which overwrites the claim file.
 */
static void *
watch_caller(void *arg)
{
	const Claim *claim = arg;
	struct pollfd input = {.fd = STDIN_FILENO, .events = POLLRDHUP};

	for (;;)
	{
		int ended = poll(&input, 1, WATCH_MS);
		g_autofree char *token = file_peek(claim->path);

		if (ended > 0 || (token && !streq(token, claim->token)))
			break;
	}
	kill(getpid(), SIGTERM);
	return NULL;
}

static json_t *
claim_caller(const char *caller, GError **error)
{
	static Claim claim;
	g_autofree char *claims_dir = home_dir("links", error);
	g_autofree char *name =
		g_compute_checksum_for_string(G_CHECKSUM_SHA1, caller, -1);

	if (!claims_dir)
		return NULL;
	claim = (Claim){path_join(claims_dir, name), g_uuid_string_random()};
	if (!file_write(claim.path, claim.token, 0600, error))
		return NULL;
	g_thread_unref(g_thread_new("pgdyno watch", watch_caller, &claim));
	return json_true();
}

/*
 * Returns the build's prefix on this machine, or JSON null if the build must be
 * sent.  On a shared file system, the caller's own copy is used.
 */
static json_t *
find_build(const json_t *request, GError **error)
{
	const char *callers_prefix = json_text_at(request, "prefix");
	const char *stamp = json_text_at(request, "stamp");
	g_autofree char *prefix = build_transfer_find(stamp);
	g_autofree char *stamp_here =
		prefix ? NULL : build_transfer_stamp(callers_prefix);

	if (streq(stamp, stamp_here))
		return json_string(callers_prefix);
	if (json_text_at(request, "release") &&
		!(prefix = release_get(json_text_at(request, "release"), error)))
		return NULL;
	return prefix ? json_string(prefix) : json_null();
}

static json_t *
perform_request(Runner *runner, Deserializer *deserializer,
				const json_t *request, json_t *reply, GError **error)
{
	g_autoptr(Experiment) experiment = experiment_new("run");
	g_auto(RunRequest) run = {
		.kind = (RunRequestKind) json_number_at(request, "kind"),
		.cell = deserialize_cell(deserializer, experiment,
								 json_object_get(request, "cell"), error),
		.method = deserialize_method(json_object_get(request, "method")),
		.seed = (guint32) json_number_at(request, "seed"),
		.failed_side = -1};
	json_t *answer = run.cell ? runner->perform(runner, &run, error) : NULL;

	json_object_set_new(reply, "method", serialize_method(&run.method));
	json_put_number(reply, "failed_side", run.failed_side);
	json_put_text(reply, "unprofiled", run.unprofiled);
	return answer;
}

static json_t *
reply_to(Runner *runner, Deserializer *deserializer, const json_t *request)
{
	const char *ask = json_text_at(request, "ask");
	g_autoptr(GError) error = NULL;
	json_t *reply = json_object();
	json_t *answer = NULL;

	if (streq(ask, "claim"))
		answer = claim_caller(json_text_at(request, "caller"), &error);
	else if (streq(ask, "capacity"))
		answer = machine_capacity(&error);
	else if (streq(ask, "describe"))
		answer = runner->describe(runner, &error);
	else if (streq(ask, "find"))
		answer = find_build(request, &error);
	else if (streq(ask, "run"))
		answer = perform_request(runner, deserializer, request, reply, &error);
	else
	{
		refuse(&error, "an agent takes its requests from another pgdyno");
		error_hint(&error, "use --host");
	}

	json_object_set_new(reply, "answer", answer);
	if (error)
		json_object_set_new(reply, "error", error_pack(error));
	return reply;
}

static bool
send_message(const json_t *message, GError **error)
{
	g_autofree char *text = json_dumps(message, JSON_COMPACT);

	return (printf("\n" AGENT_MARK "%s\n", text) > 0 && fflush(stdout) == 0) ||
		   fail_errno(error, "write to", "standard output");
}

/* Unlike SIG_IGN, a handler is not passed on to the servers. */
static void
ignore_signal(int signo)
{
}

bool
agent_serve(GError **error)
{
	g_autoptr(Deserializer) deserializer = deserializer_new();
	g_autoptr(Runner) runner = runner_local();
	g_autoptr(json_t) hello = kernel_identity();
	g_autoptr(GString) input = g_string_new(NULL);

	signal(SIGPIPE, ignore_signal);
	json_put_text(hello, "agent", agent_identity);
	if (!send_message(hello, error))
		return false;
	while (interrupt_wait(STDIN_FILENO, -1, NULL) &&
		   lines_fill(input, STDIN_FILENO))
	{
		g_autofree char *line = lines_take(input);
		g_autoptr(json_t) request = line ? json_loads(line, 0, NULL) : NULL;
		g_autoptr(json_t) reply =
			line ? reply_to(runner, deserializer, request) : NULL;

		/* Do not report a failure that was caused by a shutdown. */
		if (reply && interrupt_check(NULL) && !send_message(reply, error))
			return false;
	}
	return true;
}
