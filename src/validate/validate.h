/*
 * validate.h
 *	  From a series of patches to a stored result.
 */
#ifndef VALIDATE_VALIDATE_H
#define VALIDATE_VALIDATE_H

#include "patch/series.h"
#include "remote/host_options.h"
#include "validate/base.h"
#include "validate/suites.h"

typedef struct Validation
{
	const Series *series;
	Base *base;
	bool apply_only;
	Suites suites;

	/* The experiment comes with no cells, and its definition gets the findings.
	 */
	Experiment *experiment;
	const HostOptions *where;
	GPtrArray *workloads; /* NULL to measure nothing */
	json_t *settings;
	double margin;
	double budget;
	bool each;
	bool counters;
} Validation;

/* What is wrong with the patches is in the result, and is no error. */
extern json_t *validate_run(const Validation *validation, GError **error);

#endif /* VALIDATE_VALIDATE_H */
