/*
 * dataset.h
 *	  A workload's data, prepared once by a build and restored for each round.
 */
#ifndef DATASET_H
#define DATASET_H

#include "cluster/cluster.h"
#include "common/home.h"
#include "samples/workload.h"

typedef struct Datasets Datasets;

extern Datasets *datasets_new(const Scratch *scratch);
extern void datasets_free(Datasets *datasets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Datasets, datasets_free)

/*
 * Returns the directory of a cleanly stopped cluster that holds the
 * workload's data, as this build makes it with these settings.
 */
extern const char *datasets_get(Datasets *datasets, Build *build,
								const Workload *workload, json_t *settings,
								GError **error);

/* Makes a stopped cluster's data the same as the dataset's. */
extern bool dataset_restore(const char *dataset, const Cluster *cluster,
							GError **error);

#endif /* DATASET_H */
