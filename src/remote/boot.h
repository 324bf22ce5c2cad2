/*
 * boot.h
 *	  Booting a kernel on another machine, and verifying that it runs.
 */
#ifndef REMOTE_BOOT_H
#define REMOTE_BOOT_H

#include "remote/ssh_conn.h"
#include "remote/ssh_host.h"

/*
 * Connects, and waits for as long as a boot may take.  If "old_boot" is not
 * NULL, the machine must have booted since it had that id.
 */
extern SshConn *boot_await(const SshHost *host, const char *old_boot,
						   GError **error);

/* Connects if the machine is up, and refuses if it is this one. */
extern bool boot_probe(const SshHost *host, SshConn **conn, GError **error);

/*
 * Runs the user's hook, and replaces *conn, which may be NULL.  A kernel
 * that cannot be built, booted or verified is DYNO_ERROR_UNBUILDABLE.  "seen"
 * is an object in which the kernels of earlier boots are recorded.
 */
extern bool boot_kernel(const SshHost *host, const char *revision, json_t *seen,
						SshConn **conn, GError **error);

#endif /* REMOTE_BOOT_H */
