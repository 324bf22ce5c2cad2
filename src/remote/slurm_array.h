/*
 * slurm_array.h
 *	  A result whose cells are measured by the jobs of a Slurm array.
 */
#ifndef REMOTE_SLURM_ARRAY_H
#define REMOTE_SLURM_ARRAY_H

#include "workload/experiment.h"

typedef struct Campaign Campaign;

/* Stores the result with no samples, and makes ready for its jobs. */
extern Campaign *campaign_begin(const Plan *plan,
								const char *const *sbatch_options,
								GError **error);

/* The one whose id starts with "id", or the latest if that is NULL */
extern Campaign *campaign_open(const char *id, GError **error);

extern void campaign_free(Campaign *campaign);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaign, campaign_free)

/*
 * Imports what has been measured since, and returns "id", "status" and, as
 * "cells", the "label" and "state" of each.
 */
extern json_t *campaign_status(Campaign *campaign, GError **error);

/* Submits the cells that have neither a result nor a job. */
extern bool campaign_submit(Campaign *campaign, GError **error);

/* Returns when no job is left, and fails if a cell then has no result. */
extern bool campaign_wait(Campaign *campaign, GError **error);

extern bool campaign_cancel(Campaign *campaign, GError **error);

/* As it stands in the store */
extern json_t *campaign_result(const Campaign *campaign, GError **error);

#endif /* REMOTE_SLURM_ARRAY_H */
