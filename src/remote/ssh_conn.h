/*
 * ssh_conn.h
 *	  A connection to an agent on another machine, through the user's ssh.
 */
#ifndef REMOTE_SSH_CONN_H
#define REMOTE_SSH_CONN_H

#include "common/base.h"

typedef struct SshConn SshConn;

/*
 * Fails with DYNO_ERROR_LOST if trying again might help.  A machine that
 * "reboots" gets no shared connection, which would outlive its boot.
 */
extern SshConn *ssh_conn_open(const char *host, bool reboots, GError **error);
extern void ssh_conn_close(SshConn *conn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SshConn, ssh_conn_close)

/* The other machine's kernel_identity() */
extern const json_t *ssh_conn_kernel(const SshConn *conn);

/*
 * Takes over the request, and returns the answer.  "reply" may be NULL; else it
 * is given the other fields of the reply, even with an error.
 */
extern json_t *ssh_conn_ask(SshConn *conn, json_t *request, json_t *reply,
							GError **error);

/* Sends a file from build_transfer_pack(), on a connection of its own. */
extern bool ssh_conn_send_build(const SshConn *conn, const char *stamp,
								const char *path, GError **error);

/* The command that stands for ssh, for a shell */
extern const char *ssh_conn_program(void);

#endif /* REMOTE_SSH_CONN_H */
