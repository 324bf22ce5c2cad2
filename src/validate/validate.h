/*
 * validate.h
 *	  Applying, building, testing and measuring a series of patches.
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

	/* It has no cells yet.  The findings are stored in its definition. */
	Experiment *experiment;
	const HostOptions *where;
	GPtrArray *workloads; /* NULL to measure nothing */
	json_t *settings;
	double margin;
	double budget;
	bool each;
	bool counters;
} Validation;

/* Returns the stored result.  A fault of the patches is not an error. */
extern json_t *validate_run(const Validation *validation, GError **error);

#endif /* VALIDATE_VALIDATE_H */
