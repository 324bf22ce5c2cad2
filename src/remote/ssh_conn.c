/*
 * ssh_conn.c
 *	  A connection to an agent on another machine, through the user's ssh.
 *
 * ssh hands its command to a remote shell.  So our command is a constant, and
 * all of the user's text goes through the connection as JSON.
 */
#include "remote/ssh_conn.h"

#include <sys/socket.h>

#include "common/command.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "remote/agent.h"
#include "remote/lines.h"

/* Every login shell can read this, and few have ~/.local/bin on their PATH. */
#define AGENT                                                                  \
	"sh -c 'PATH=\"$HOME/.local/bin:$PATH\" exec pgdyno agent \"$@\"' sh"

#define SSH_FAILED 255
#define POLL_SECONDS 0.1
#define STDERR_TAIL_BYTES 16384

/* For an agent to stop its servers and remove its data */
#define SHUTDOWN_SECONDS 60.0

struct SshConn
{
	char *host;
	GPtrArray *ssh; /* the command, up to and including the host */
	pid_t pid;		/* 0 once it has ended */
	Fd channel;
	Fd stderr_fd;
	GString *input;
	GString *stderr_unread; /* an incomplete line */
	GString *stderr_tail;	/* the last complete lines */
	json_t *hello;
};

const char *
ssh_conn_program(void)
{
	const char *chosen = g_getenv("PGDYNO_SSH");

	return chosen && *chosen ? chosen : "ssh";
}

/* ssh keeps the first value that it is given, so the user's options win. */
static GPtrArray *
ssh_command(const char *host, bool reboots, GError **error)
{
	g_auto(GStrv) words = NULL;
	GPtrArray *args;

	if (!g_shell_parse_argv(ssh_conn_program(), NULL, &words, NULL))
	{
		refuse(error, "PGDYNO_SSH is not a command: %s", ssh_conn_program());
		return NULL;
	}
	if (!command_require(words[0], "openssh-client", error))
		return NULL;
	args = strlist_new((const char *const *) words);
	strlist_add(args,
				ARGV("-T", "-oBatchMode=yes", "-oConnectTimeout=30",
					 "-oServerAliveInterval=10", "-oServerAliveCountMax=6"));
	if (reboots)
		strlist_add(args, ARGV("-oControlPath=none"));
	strlist_add(args, ARGV("--", host));
	return args;
}

/* Our own messages are passed on; ssh's are kept for an error. */
static void
read_stderr(SshConn *conn)
{
	char *line;

	lines_fill(conn->stderr_unread, conn->stderr_fd);
	for (; (line = lines_take(conn->stderr_unread)); g_free(line))
		if (conn->hello && g_str_has_prefix(line, "pgdyno: "))
			console_note("%s: %s", conn->host, line + strlen("pgdyno: "));
		else if (*g_strchomp(line))
			g_string_append_printf(conn->stderr_tail, "%s\n", line);
	if (conn->stderr_tail->len > STDERR_TAIL_BYTES)
		g_string_erase(conn->stderr_tail, 0,
					   (gssize) (conn->stderr_tail->len - STDERR_TAIL_BYTES));
}

static bool
hint_install(const SshConn *conn, GError **error)
{
	g_autofree char *file = text_shell_word(own_program());
	g_autofree char *host = text_shell_word(conn->host);

	return error_hint(error,
					  "if that machine has the same architecture and "
					  "libraries, copy this pgdyno there:\n"
					  "%s %s 'mkdir -p ~/.local/bin && cd ~/.local/bin && "
					  "cat >pgdyno.new && chmod +x pgdyno.new && "
					  "mv pgdyno.new pgdyno' <%s",
					  ssh_conn_program(), host, file) ||
		   error_hint(
			   error,
			   "otherwise, run \"make install\" there from the same source");
}

static bool
report_exit(SshConn *conn, GError **error)
{
	int status = command_end(conn->pid, SHUTDOWN_SECONDS);
	g_autofree char *stderr_tail = NULL;

	conn->pid = 0;
	read_stderr(conn);
	stderr_tail = text_last_lines(conn->stderr_tail->str, 6);
	if (conn->hello)
		fail(error, "the connection to %s was lost", conn->host);
	else if (text_matches("Host key verification failed|Permission denied \\(",
						  stderr_tail))
		return fail(error, "ssh could not log in to %s", conn->host) ||
			   error_detail(error, "%s", stderr_tail) ||
			   error_hint(error,
						  "\"%s %s true\" must work without asking anything",
						  ssh_conn_program(), conn->host);
	else if (status == SSH_FAILED || status == SSH_FAILED - 1 || status < 0)
		fail(error, "%s does not answer", conn->host);
	else
		return fail(error, "%s has no pgdyno that can be run", conn->host) ||
			   error_detail(error, "%s", stderr_tail) ||
			   hint_install(conn, error);
	if (*stderr_tail)
		error_detail(error, "%s", stderr_tail);
	return error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_LOST);
}

static json_t *
receive(SshConn *conn, GError **error)
{
	for (;;)
	{
		g_autofree char *line = lines_take(conn->input);
		json_t *message = line && g_str_has_prefix(line, AGENT_MARK)
							  ? json_loads(line + strlen(AGENT_MARK), 0, NULL)
							  : NULL;

		read_stderr(conn);
		if (message)
			return message;
		if (!line && (!interrupt_wait(conn->channel, POLL_SECONDS, error) ||
					  (!lines_fill(conn->input, conn->channel) &&
					   !report_exit(conn, error))))
			return NULL;
	}
}

/* If it cannot be sent, the connection has ended, and reading will say why. */
static void
transmit(const SshConn *conn, const json_t *message)
{
	g_autofree char *text = json_dumps(message, JSON_COMPACT);
	g_autofree char *line = g_strconcat(text, "\n", NULL);
	size_t length = strlen(line);
	ssize_t count = 1;

	for (size_t sent = 0; sent < length && count > 0; sent += count)
		count = send(conn->channel, line + sent, length - sent, MSG_NOSIGNAL);
}

json_t *
ssh_conn_ask(SshConn *conn, json_t *request, json_t *reply, GError **error)
{
	g_autoptr(json_t) received = NULL;

	transmit(conn, request);
	json_decref(request);
	if (!(received = receive(conn, error)))
		return NULL;
	json_object_update(reply, received);
	if (json_object_get(received, "error"))
		error_unpack(error, json_object_get(received, "error"));
	return json_incref(json_object_get(received, "answer"));
}

static bool
handshake(SshConn *conn, GError **error)
{
	g_autofree char *home = home_dir(".", error);
	g_autofree char *caller =
		g_strjoin(" ", g_get_host_name(), conn->host, home, NULL);
	g_autoptr(json_t) claimed = NULL;

	if (!home || !(conn->hello = receive(conn, error)))
		return false;
	if (!streq(json_text_at(conn->hello, "agent"), agent_identity))
		return fail(error, "%s has %s, and this is %s", conn->host,
					json_text_at(conn->hello, "agent"), agent_identity) ||
			   hint_install(conn, error);
	claimed = ssh_conn_ask(
		conn, json_pack("{s:s, s:s}", "ask", "claim", "caller", caller), NULL,
		error);
	return claimed != NULL;
}

SshConn *
ssh_conn_open(const char *host, bool reboots, GError **error)
{
	g_autoptr(SshConn) conn = g_new(SshConn, 1);
	g_autoptr(GPtrArray) args = NULL;

	*conn = (SshConn){.host = g_strdup(host),
					  .channel = -1,
					  .stderr_fd = -1,
					  .input = g_string_new(NULL),
					  .stderr_unread = g_string_new(NULL),
					  .stderr_tail = g_string_new(NULL)};
	if (!(conn->ssh = ssh_command(host, reboots, error)))
		return NULL;
	args = strlist_new(strlist_vector(conn->ssh));
	strlist_add(args, ARGV(AGENT));
	conn->pid = command_connect(&(Command){.argv = strlist_vector(args)},
								&conn->channel, &conn->stderr_fd, error);
	return conn->pid > 0 && handshake(conn, error) ? g_steal_pointer(&conn)
												   : NULL;
}

void
ssh_conn_close(SshConn *conn)
{
	if (conn->pid > 0)
	{
		shutdown(conn->channel, SHUT_WR);
		command_end(conn->pid, conn->hello ? SHUTDOWN_SECONDS : 0);
	}
	close(conn->channel);
	close(conn->stderr_fd);
	g_string_free(conn->input, TRUE);
	g_string_free(conn->stderr_unread, TRUE);
	g_string_free(conn->stderr_tail, TRUE);
	g_clear_pointer(&conn->ssh, g_ptr_array_unref);
	json_decref(conn->hello);
	g_free(conn->host);
	g_free(conn);
}

const json_t *
ssh_conn_kernel(const SshConn *conn)
{
	return conn->hello;
}

bool
ssh_conn_send_build(const SshConn *conn, const char *stamp, const char *path,
					GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(strlist_vector(conn->ssh));

	strlist_add(args, ARGV(AGENT, "--receive", stamp));
	if (command_run(
			&(Command){.argv = strlist_vector(args), .input_file = path}, NULL,
			error))
		return true;
	g_prefix_error(error, "a build could not be sent to %s: ", conn->host);
	return error_fields(*error)->exit_status == SSH_FAILED &&
		   error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_LOST);
}
