/*
 * ssh_runner.h
 *	  Another machine as a runner.
 */
#ifndef REMOTE_SSH_RUNNER_H
#define REMOTE_SSH_RUNNER_H

#include "remote/host_options.h"

extern Runner *ssh_runner_new(const HostOptions *where);

/*
 * Its machine_capacity().  With a boot hook it need not be up yet, and then
 * that is an empty object.
 */
extern json_t *ssh_runner_capacity(const HostOptions *where, GError **error);

#endif /* REMOTE_SSH_RUNNER_H */
