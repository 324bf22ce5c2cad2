/*
 * slurm_dir.h
 *	  The shared directory of a campaign; doc/slurm.md lists what it holds.
 */
#ifndef REMOTE_SLURM_DIR_H
#define REMOTE_SLURM_DIR_H

#include "workload/experiment.h"

#define ORDERS_FILE "orders.json"
#define ORDERS_FORMAT 1
#define ORDERS_SCRIPT "job.sh"

/* Fills a new directory with all that the jobs of a plan need. */
extern bool orders_write(const char *dir, const Plan *plan, GError **error);

/* Where the job of a cell leaves its result, and what it said */
extern char *orders_result(const char *dir, size_t cell);
extern char *orders_log(const char *dir, size_t cell);

#endif /* REMOTE_SLURM_DIR_H */
