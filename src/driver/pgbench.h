/*
 * pgbench.h
 *	  The real pgbench: its tables, its built-in scripts, and as a driver.
 */
#ifndef DRIVER_PGBENCH_H
#define DRIVER_PGBENCH_H

#include "driver/load.h"

extern bool pgbench_initialize(const Cluster *cluster, const char *scale,
							   GError **error);
extern char *pgbench_builtin(const Build *build, const char *name,
							 GError **error);

/* Appends the arguments that give pgbench these options. */
extern void pgbench_add_options(GPtrArray *args, const ClientOptions *options);

/*
 * Runs the pgbench of "build" on a cluster for whole seconds.  Unless "metrics"
 * is NULL, adds tps, seconds, driver_seconds and those of tally_report().
 */
extern bool pgbench_run(const Build *build, const Load *load,
						const Cluster *cluster, double seconds, json_t *metrics,
						GError **error);

/* The metrics in its output, and in the files "log*" of a directory */
extern bool pgbench_read_results(const char *output, const char *dir,
								 const ClientOptions *options, json_t *metrics,
								 GError **error);

#endif /* DRIVER_PGBENCH_H */
