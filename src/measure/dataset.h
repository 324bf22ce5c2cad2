/*
 * dataset.h
 *	  A workload's data, prepared once by a build and restored for each round.
 */
#ifndef MEASURE_DATASET_H
#define MEASURE_DATASET_H

#include "cluster/cluster.h"
#include "common/scratch.h"
#include "workload/experiment.h"

/* A stopped cluster that holds a workload's data */
typedef struct Dataset
{
	char *data;
	double bytes;
	char *modules; /* text that names those of its C functions, or NULL */
} Dataset;

typedef struct Datasets Datasets;

extern Datasets *datasets_new(const Scratch *scratch);
extern void datasets_free(Datasets *datasets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Datasets, datasets_free)

/*
 * Removes them all, if there are more than "limit".  They are made again at
 * need.
 */
extern void datasets_limit(Datasets *datasets, guint limit);

/*
 * The data as this side's build makes it, with its settings.  Cells of any
 * workloads get the same one if all that goes into it is the same.
 */
extern const Dataset *datasets_get(Datasets *datasets, const Cell *cell,
								   const Side *side, double timeout,
								   GError **error);

/* If two sides lack their data, makes both at once, for datasets_get(). */
extern bool datasets_prepare_sides(Datasets *datasets, const Cell *cell,
								   double timeout, int *failed_side,
								   GError **error);

/* Equal for the sides that datasets_get() gives the same data */
extern char *dataset_key(const Cell *cell, const Side *side);

/* Leaves a stopped cluster in the directory "dir", which does not exist yet. */
typedef bool (*DatasetMaker)(const char *dir, void *arg, GError **error);

/* Has "make" called, unless a dataset was made of equal "inputs" before. */
extern const Dataset *datasets_make(Datasets *datasets, const json_t *inputs,
									DatasetMaker make, void *arg,
									GError **error);

/* Makes a stopped cluster's data the same as the dataset's. */
extern bool dataset_restore(const Dataset *dataset, const Cluster *cluster,
							GError **error);

#endif /* MEASURE_DATASET_H */
