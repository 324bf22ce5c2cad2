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

	const GPtrArray *commits;
	const Repository *repository; /* NULL unless commits are searched */
	char **paths;
	Build *fixed; /* the server, if kernels or an extension are searched */
	const char *extension; /* the directory of that extension, or NULL */
} Bisect;

/*
 * Runs the bisect, and returns the result as read back from the store.  If "id"
 * is not NULL, it resumes that result.
 */
extern json_t *bisect_run(const Bisect *bisect, const char *id, GError **error);

#endif /* BISECT_STEPS_H */
