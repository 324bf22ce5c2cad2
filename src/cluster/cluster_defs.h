/*
 * cluster_defs.h
 *	  The description of a cluster, which cluster.c and server.c share.
 *
 * A cluster's directory holds data/, the settings file, server.log, and
 * socket/, which only the server's user can enter.
 */
#ifndef CLUSTER_CLUSTER_DEFS_H
#define CLUSTER_CLUSTER_DEFS_H

#include <sys/types.h>

#include "build/build.h"

typedef struct Cluster
{
	char *dir;
	char *data;
	char *log;
	char *socket_dir;
	char *port;		/* names the socket, even without TCP */
	bool tcp;		/* listens on loopback too */
	char *scratch;	/* the scratch directory that holds it, if one does */
	Build *build;	/* may be NULL for a cluster that is only stopped */
	char *relinked; /* a prefix that runs in place of the build's, or NULL */
	char **wrapper; /* a command to run postgres under, or NULL */
	const char *preload; /* for LD_PRELOAD, or NULL */
	guint32 aslr_seed;	 /* if not 0, seeds where the server's memory lies */
	json_t *settings;	 /* as asked for */
	const json_t *initdb_args; /* the user's, as an array; may be NULL */
	double timeout;			   /* seconds until a step has hung, or 0 */
	pid_t child; /* what we started: the postmaster or its sandbox; else 0 */
} Cluster;

#endif /* CLUSTER_CLUSTER_DEFS_H */
