/*
 * client_program.h
 *	  A client program of a server's own build, such as pg_dump, as the work.
 */
#ifndef DRIVER_CLIENT_PROGRAM_H
#define DRIVER_CLIENT_PROGRAM_H

#include "cluster/cluster.h"

typedef struct ClientProgram ClientProgram;

/* A name with no slash must be that of a program in the build's bin/. */
extern ClientProgram *client_program_new(const Cluster *cluster,
										 char *const *argv, double timeout,
										 GError **error);
extern void client_program_free(ClientProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClientProgram, client_program_free)

/* Runs it to its end, and drops its output.  Safe in any thread. */
extern bool client_program_run(const ClientProgram *program, GError **error);

#endif /* DRIVER_CLIENT_PROGRAM_H */
