/*
 * workload_options.h
 *	  The options that workload.ini and the command line have in common.
 */
#ifndef WORKLOAD_WORKLOAD_OPTIONS_H
#define WORKLOAD_WORKLOAD_OPTIONS_H

#include "workload/workload.h"

/* As workload.ini spells them */
#define WORKLOAD_OPTION_KEYS                                                   \
	"program", "connect", "auth", "rate", "latency_limit", "max_tries",        \
		"plan_only", "in_turn", "measure", "transactions", "standby"

/* Reads the value of a key that is "yes" or "no". */
extern bool workload_read_flag(const char *key, const char *text, bool *flag,
							   GError **error);

/* Takes those keys from an object of strings, which may be NULL. */
extern bool workload_set_options(Workload *workload, const json_t *options,
								 GError **error);

/* Appends to an array.  "args" is a NULL-terminated list, or NULL. */
extern bool initdb_args_add(json_t *array, char *const *args, GError **error);

/*
 * Call it once all options are set.  It refuses those that contradict each
 * other, and adds the server settings that the others need.
 */
extern bool workload_settle_options(Workload *workload, bool uses_pgbench,
									GError **error);

/* The arguments of initdb that the workload asks for */
extern json_t *workload_initdb_args(const Workload *workload);

#endif /* WORKLOAD_WORKLOAD_OPTIONS_H */
