/*
 * steps.h
 *	  Real builds and servers for a strategy, with the store as its journal.
 */
#ifndef BISECT_STEPS_H
#define BISECT_STEPS_H

#include "build/spec.h"
#include "measure/runner.h"
#include "source/repository.h"

typedef struct Bisect
{
	/* Its definition is stored.  Its one cell, with no builds, is the model. */
	Experiment *experiment;
	Runner *runner;
	json_t *settings;
	const BuildOptions *options;

	bool share_data;

	const GPtrArray *commits;
	const Repository *repository; /* NULL if the line is not of commits */
	char **paths;
	Build *fixed; /* if the line is of kernels, the build to run on each */
} Bisect;

/*
 * Strategys, and returns the result as read back from the store.  If "id" is
 * not NULL, it goes on with that result.
 */
extern json_t *bisect_run(const Bisect *bisect, const char *id, GError **error);

#endif /* BISECT_STEPS_H */
