/*
 * agent.h
 *	  The remote end of --host: it runs requests from standard input.
 */
#ifndef REMOTE_AGENT_H
#define REMOTE_AGENT_H

#include "common/base.h"

/* Starts every line that an agent writes; a login script may write others. */
#define AGENT_MARK "pgdyno> "

/* The version and source checksum.  Both ends must have the same. */
extern const char *const agent_identity;

/* Serves until its input ends. */
extern bool agent_serve(GError **error);

#endif /* REMOTE_AGENT_H */
