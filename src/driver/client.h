/*
 * client.h
 *	  One connection that runs a program, without ever waiting itself.
 */
#ifndef DRIVER_CLIENT_H
#define DRIVER_CLIENT_H

#include "driver/copy_stream.h"

typedef enum Protocol
{
	PROTOCOL_SIMPLE,
	PROTOCOL_EXTENDED,
	PROTOCOL_PREPARED,
} Protocol;

extern const char *const protocol_names[];

typedef enum ClientState
{
	CLIENT_IDLE,	 /* between transactions */
	CLIENT_WAITING,	 /* until its socket has one of client_events() */
	CLIENT_SLEEPING, /* until wake_time */
	CLIENT_FAILED,
} ClientState;

typedef struct Client
{
	PGconn *conn;  /* NULL while it is disconnected */
	pid_t backend; /* of its first connection, or 0 if that is not known */
	ClientState state;
	double wake_time;
	char *conflict; /* why this transaction failed to serialize or deadlocked */
	pid_t lockstep_backend; /* see Load; 0 if it waits for none */
	bool digesting;
	uint64_t digest;	/* of this transaction's rows, in any order */
	double planning_ms; /* that its EXPLAINs have told of */

	/* The rest is client.c's. */
	const Program *program;
	Protocol protocol;
	Prng prng;
	Prng chooser;
	const Entry *entry; /* the script of this transaction */
	Prng prng_at_start;
	CopyStream *copy;
	Variable *variables;
	bool *prepared; /* by step */
	int at;			/* the step */
	bool preparing; /* that step, which is then to run again */
	int syncs_due;
	GArray *sent;	/* the step that each piped command prepares, or -1 */
	guint answered; /* of those */
	PGresult *last_result; /* kept for \gset */
	GString *text;
	GPtrArray *parameters;
} Client;

/* Takes over the connection.  "variables" is an object of strings. */
extern Client *client_new(PGconn *conn, const Program *program,
						  Protocol protocol, json_t *variables, int id,
						  uint64_t seed);
extern void client_free(Client *client);

/*
 * These go as far as they can.  The error is set on CLIENT_FAILED.  As in
 * pgbench, a serialization failure or a deadlock ends only the transaction: the
 * client rolls it back, and is then idle, with "conflict" set.
 */
extern ClientState client_begin(Client *client, GError **error);
extern ClientState client_resume(Client *client, GError **error);

/* Begins the last transaction again, with the same random numbers. */
extern ClientState client_retry(Client *client, GError **error);

/* What a waiting client needs poll() to look for */
extern short client_events(const Client *client);

/* Closes an idle client's connection, and gives it "conn", which may be NULL.
 */
extern void client_replace_connection(Client *client, PGconn *conn);

#endif /* DRIVER_CLIENT_H */
