/*
 * ssh_conn.h
 *	  A connection to an agent on another machine, through the user's ssh.
 */
#ifndef REMOTE_SSH_CONN_H
#define REMOTE_SSH_CONN_H

#include "common/base.h"

typedef struct Link Link;

/*
 * Fails with DYNO_ERROR_LOST if trying again might help.  A machine that
 * "reboots" gets no shared connection, which would outlive its boot.
 */
extern Link *link_open(const char *host, bool reboots, GError **error);
extern void link_close(Link *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Link, link_close)

/* The other machine's kernel_identity() */
extern const json_t *link_kernel(const Link *link);

/*
 * Takes over the request, and returns the answer.  "reply" may be NULL; else it
 * is given the other fields of the reply, even with an error.
 */
extern json_t *link_ask(Link *link, json_t *request, json_t *reply,
						GError **error);

/* Sends a file from shipment_pack(), on a connection of its own. */
extern bool link_ship(const Link *link, const char *stamp, const char *path,
					  GError **error);

/* The command that stands for ssh, for a shell */
extern const char *link_ssh(void);

#endif /* REMOTE_SSH_CONN_H */
