/*
 * survey.h
 *	  Counting the suite on two servers, and timing what that leaves in doubt.
 */
#ifndef SURVEY_SURVEY_H
#define SURVEY_SURVEY_H

#include "remote/host_options.h"

typedef struct Survey
{
	/* It has a cell for every workload.  Those that are not timed are removed.
	 */
	Experiment *experiment;
	const HostOptions *where; /* to time; counts are made here */
	json_t *settings;		  /* of --set */
	double margin;
	double budget; /* for the timing, or 0 */
} Survey;

/* Returns the stored result. */
extern json_t *survey_run(const Survey *survey, GError **error);

#endif /* SURVEY_SURVEY_H */
