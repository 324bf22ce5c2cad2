/*
 * wait_sampler.h
 *	  Sampling the wait events of any server's sessions.
 */
#ifndef COLLECT_WAIT_SAMPLER_H
#define COLLECT_WAIT_SAMPLER_H

#include <sys/types.h>

#include "cluster/sql.h"

typedef struct WaitSampler WaitSampler;

/*
 * Samples in a thread, until it is stopped.  It takes over "conn".  "ours" is
 * the caller's own session, which is left out.  "postmaster" is 0 if the server
 * is not on this machine.
 */
extern WaitSampler *wait_sampler_start(PGconn *conn, PGconn *ours,
									   pid_t postmaster, GError **error);

/* Returns what doc/bottlenecks.md calls "sampled".  An interrupt is no error.
 */
extern json_t *wait_sampler_stop(WaitSampler *sampler, GError **error);

extern void wait_sampler_free(WaitSampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WaitSampler, wait_sampler_free)

#endif /* COLLECT_WAIT_SAMPLER_H */
