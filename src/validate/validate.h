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

typedef struct Review
{
	const Series *series;
	Base *base;
	bool apply_only;
	Suites suites;

	/* The plan comes with no cells, and its definition gets the findings. */
	Plan *plan;
	const Venue *venue;
	GPtrArray *workloads; /* NULL to measure nothing */
	json_t *settings;
	double margin;
	double budget;
	bool each;
	bool counters;
} Review;

/* What is wrong with the patches is in the result, and is no error. */
extern json_t *review_run(const Review *review, GError **error);

#endif /* VALIDATE_VALIDATE_H */
