/*
 * ssh_runner.h
 *	  A runner that passes its requests to an agent on another machine.
 */
#ifndef REMOTE_SSH_RUNNER_H
#define REMOTE_SSH_RUNNER_H

#include "measure/runner.h"
#include "remote/ssh_host.h"

extern Runner *ssh_runner_new(const SshHost *host);

/*
 * The host's machine_capacity().  With a boot hook the host need not be up yet,
 * so the result is an empty object.
 */
extern json_t *ssh_runner_capacity(const SshHost *host, GError **error);

#endif /* REMOTE_SSH_RUNNER_H */
