/*
 * track.h
 *	  What "pgdyno track" was asked to do, and the state of its work.
 */
#ifndef TRACK_TRACK_H
#define TRACK_TRACK_H

#include "build/spec.h"
#include "remote/host_options.h"
#include "source/repository.h"
#include "store/store.h"
#include "track/plan.h"

/* One series: a workload with one number of clients */
typedef struct TrackedWork
{
	char *name;
	Workload *workload;
	int clients;
	bool is_counted;
	bool is_timed;	 /* against the base, and not just to confirm a step */
	json_t *options; /* the words that name it to compare */
} TrackedWork;

typedef struct Track
{
	const Repository *repository;
	const char *branch;
	const char *since; /* may be NULL */
	bool restarts;

	/* Its method and metric are for timing, and its definition is stored. */
	const Experiment *model;
	const GPtrArray *work;	/* of TrackedWork */
	const json_t *identity; /* the options that make it this track */
	const json_t *options;	/* for compare, less those that name any work */
	const BuildOptions *build;
	const HostOptions *where;
	json_t *settings;
	Margins margins;
	double budget; /* for each workload of a timing, or 0 */

	/* For Slurm: our command, less what says which commits and where */
	const json_t *job_words;
} Track;

typedef struct Tracker
{
	const Track *track;
	Fd lock;
	Store *store;
	json_t *result; /* its cells are the journal's entries */
	const char *id;
	Journal *journal;
} Tracker;

#endif /* TRACK_TRACK_H */
