/*
 * runner.h
 *	  A machine that servers are measured on.
 *
 * The loop decides what to measure and stores the samples.  A station does the
 * measuring, one errand at a time, on this machine or on another.
 */
#ifndef MEASURE_RUNNER_H
#define MEASURE_RUNNER_H

#include "store/store.h"
#include "workload/experiment.h"

/* By what each returns */
typedef enum ErrandKind
{
	ERRAND_CHOOSE, /* the description of method_choose() */
	ERRAND_VISIT,  /* the samples of visit_run() */
	ERRAND_PLANS,  /* the plans of visit_plans() */

	/*
	 * Puts the machine in the state of the cell's one side, chooses and visits:
	 * that "description", the "sample", and the "machine" as it then was.
	 */
	ERRAND_TURN,
} ErrandKind;

typedef struct Errand
{
	ErrandKind kind;
	const Cell *cell;
	Method method; /* choosing settles it */
	guint32 seed;  /* or 0, to have one drawn */

	int culprit;	  /* after a failure, the side at fault, or -1 */
	char *unprofiled; /* why there is no profile, if one was wanted */
} Errand;

extern void errand_clear(Errand *errand);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Errand, errand_clear)

typedef struct Station Station;

struct Station
{
	/*
	 * Waits until the machine is free, and returns machine_describe()'s facts.
	 * One that is yet to be booted has few of them.
	 */
	json_t *(*describe)(Station *station, GError **error);
	json_t *(*perform)(Station *station, Errand *errand, GError **error);
	void (*free)(Station *station);
};

extern Station *station_here(void);

static inline void
station_free(Station *station)
{
	station->free(station);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Station, station_free)

/*
 * Has an errand performed for a cell.  If the machine is lost on the way, that
 * is stored among the cell's "incidents", and the errand is sent again.
 */
extern json_t *station_ask(Station *station, Errand *errand,
						   const StoredCell *stored, GError **error);

#endif /* MEASURE_RUNNER_H */
