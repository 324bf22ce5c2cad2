/*
 * steps.h
 *	  The strategy's callbacks: they build, measure, and store each round.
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
	bool stops_at_merges; /* and does not search what one brought in */

	const GPtrArray *commits;
	const Repository *repository; /* NULL unless commits are searched */
	char **paths;
	Build *fixed; /* the server, if kernels or an extension are searched */
	const char *extension; /* the directory of that extension, or NULL */
} Bisect;

/*
 * Puts what every bisect's report needs into the definition of an experiment
 * that has its cell.  "repository" may be NULL.
 */
extern void bisect_describe(Experiment *experiment,
							const Repository *repository,
							const GPtrArray *commits, double margin);

/*
 * Runs the bisect, and returns the result as read back from the store.  If "id"
 * is not NULL, it resumes that result.
 */
extern json_t *bisect_run(const Bisect *bisect, const char *id, GError **error);

#endif /* BISECT_STEPS_H */
