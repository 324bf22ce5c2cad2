/*
 * ssh_runner.h
 *	  Another machine as a station.
 */
#ifndef REMOTE_SSH_RUNNER_H
#define REMOTE_SSH_RUNNER_H

#include "remote/host_options.h"

extern Station *target_new(const Venue *venue);

/*
 * Its machine_room().  With a boot hook it need not be up yet, and then that is
 * an empty object.
 */
extern json_t *target_room(const Venue *venue, GError **error);

#endif /* REMOTE_SSH_RUNNER_H */
