/*
 * orders.h
 *	  The shared directory of a campaign; doc/slurm.md lists what it holds.
 */
#ifndef ORDERS_H
#define ORDERS_H

#include "samples/plan.h"

#define ORDERS_SCRIPT "job.sh"

/* Fills a new directory with all that the jobs of a plan need. */
extern bool orders_write(const char *dir, const Plan *plan, GError **error);

/* Where the job of a cell leaves its result, and what it said */
extern char *orders_result(const char *dir, size_t cell);
extern char *orders_log(const char *dir, size_t cell);

/* In a job: measures its cell, and leaves the result. */
extern bool orders_carry_out(const char *dir, GError **error);

#endif /* ORDERS_H */
