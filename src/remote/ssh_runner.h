/*
 * ssh_runner.h
 *	  Another machine as a runner.
 */
#ifndef REMOTE_SSH_RUNNER_H
#define REMOTE_SSH_RUNNER_H

#include "measure/runner.h"
#include "remote/ssh_host.h"

extern Runner *ssh_runner_new(const SshHost *host);

/*
 * Its machine_capacity().  With a boot hook it need not be up yet, and then
 * that is an empty object.
 */
extern json_t *ssh_runner_capacity(const SshHost *host, GError **error);

#endif /* REMOTE_SSH_RUNNER_H */
