/*
 * validation.h
 *	  What the user asks of a validation.
 */
#ifndef VALIDATE_VALIDATION_H
#define VALIDATE_VALIDATION_H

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

	/* It has no cells yet.  The findings are stored in its definition. */
	Experiment *experiment;
	const HostOptions *where;
	GPtrArray *workloads; /* NULL to measure nothing */
	bool from_suite; /* only those that run the changed code are measured */
	json_t *settings;
	char *const *extensions;
	double margin;
	double budget;
	bool each;
	bool counters;
	bool checks_coverage;
} Validation;

#endif /* VALIDATE_VALIDATION_H */
