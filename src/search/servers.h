/*
 * servers.h
 *	  The running servers that a search tries its statements on.
 *
 * Statements run as a role with no privileges, in a transaction that is rolled
 * back, and within limits of time, memory and temporary files.
 */
#ifndef SEARCH_SERVERS_H
#define SEARCH_SERVERS_H

#include "cluster/cluster.h"
#include "search/records.h"

enum
{
	SERVER_A,
	SERVER_B,
	SERVER_MARKED, /* B, with markers in its changed functions */
	MOST_SERVERS,
};

typedef struct ServerPlan
{
	Build *build; /* NULL if there is no such server */
	json_t *settings;
	json_t *initdb_args;
} ServerPlan;

typedef enum Ending
{
	ENDING_DONE,
	ENDING_TIMEOUT,
	ENDING_REFUSED,	 /* an ordinary error */
	ENDING_INTERNAL, /* an internal error, or a lack of resources */
	ENDING_CRASH,
} Ending;

typedef struct Outcome
{
	Ending ending;
	double seconds; /* as backend_clock_work() gives them */
	PGresult *rows; /* of the last statement that had any */
	char *error;
} Outcome;

extern void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* Of A and B */
typedef struct Outcomes
{
	Outcome of[2];
} Outcomes;

extern void outcomes_clear(Outcomes *outcomes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcomes, outcomes_clear)

typedef struct Servers Servers;

/* "plans" has MOST_SERVERS entries. */
extern Servers *servers_start(const ServerPlan *plans, GError **error);
extern void servers_free(Servers *servers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Servers, servers_free)

/*
 * Gives all the servers the data and settings of a CaseRecord.  Statements that
 * do not work on all of them are removed from its set-up.  If it needs
 * rows, the next call must be for the same record, and runs what was added.
 */
extern bool servers_load(Servers *servers, json_t *record, GError **error);

/*
 * An array with a batch for each statement of a set-up on which B crashed,
 * failed badly or was cut off, and A was not, since this was last asked.
 */
extern json_t *servers_take_incidents(Servers *servers);

/* Asks A, outside any limit. */
extern json_t *servers_ask(Servers *servers, const char *query, GError **error);

/* A statement that fails is no error.  A server that crashes is restarted. */
extern bool servers_try(Servers *servers, int server, const char *sql,
						double timeout, Outcome *outcome, GError **error);

/* The same on A and B at once */
extern bool servers_try_both(Servers *servers, const char *sql, double timeout,
							 Outcomes *outcomes, GError **error);

/* What a server has logged since this was last asked */
extern char *servers_take_log(Servers *servers, int server);

/* The settings and set-up of a CaseRecord, as a string of SQL for psql */
extern json_t *setup_script(const json_t *record);

#endif /* SEARCH_SERVERS_H */
