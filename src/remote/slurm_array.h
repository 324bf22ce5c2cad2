/*
 * slurm_array.h
 *	  A result whose cells are measured by the jobs of a Slurm array.
 */
#ifndef REMOTE_SLURM_ARRAY_H
#define REMOTE_SLURM_ARRAY_H

#include "workload/experiment.h"

typedef struct SlurmArray SlurmArray;

/* Stores the result with no samples, and writes the shared directory. */
extern SlurmArray *slurm_array_begin(const Experiment *experiment,
									 const char *const *sbatch_options,
									 GError **error);

/* The one whose id starts with "id", or the latest if that is NULL */
extern SlurmArray *slurm_array_open(const char *id, GError **error);

extern void slurm_array_free(SlurmArray *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmArray, slurm_array_free)

/*
 * Imports what has been measured since, and returns "id", "status" and, as
 * "cells", the "label" and "state" of each.
 */
extern json_t *slurm_array_status(SlurmArray *array, GError **error);

/* Submits the cells that have neither a result nor a job. */
extern bool slurm_array_submit(SlurmArray *array, GError **error);

/* Returns when no job is left, and fails if a cell then has no result. */
extern bool slurm_array_wait(SlurmArray *array, GError **error);

extern bool slurm_array_cancel(SlurmArray *array, GError **error);

/* As it stands in the store */
extern json_t *slurm_array_result(const SlurmArray *array, GError **error);

#endif /* REMOTE_SLURM_ARRAY_H */
