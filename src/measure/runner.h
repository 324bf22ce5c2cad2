/*
 * runner.h
 *	  A machine that servers are measured on.
 *
 * The loop decides what to measure and stores the samples.  A runner does the
 * measuring, one request at a time, on this machine or on another.
 */
#ifndef MEASURE_RUNNER_H
#define MEASURE_RUNNER_H

#include "store/store.h"
#include "workload/experiment.h"

/* Each kind of request, with what it returns */
typedef enum RunRequestKind
{
	RUN_CHOOSE_METHOD, /* the description of method_choose() */
	RUN_ROUND,		   /* the samples of cell_run_measure() */
	RUN_QUERY_PLANS,   /* the plans of cell_run_query_plans() */

	/*
	 * Puts the machine in the state that the cell's one side needs, chooses the
	 * method and runs a round.  Returns the method's "description", the
	 * "sample", and the "machine" as it then was.
	 */
	RUN_SIDE_ALONE,
} RunRequestKind;

typedef struct RunRequest
{
	RunRequestKind kind;
	const Cell *cell;
	Method method; /* choosing settles it */
	guint32 seed;  /* or 0, to have one drawn */

	int failed_side;  /* after a failure, the side at fault, or -1 */
	char *unprofiled; /* why there is no profile, if one was wanted */
} RunRequest;

extern void run_request_clear(RunRequest *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunRequest, run_request_clear)

typedef struct Runner Runner;

struct Runner
{
	/*
	 * Waits until the machine is free, and returns machine_describe()'s facts.
	 * One that is yet to be booted has few of them.
	 */
	json_t *(*describe)(Runner *runner, GError **error);
	json_t *(*perform)(Runner *runner, RunRequest *run, GError **error);
	void (*free)(Runner *runner);
};

extern Runner *runner_local(void);

static inline void
runner_free(Runner *runner)
{
	runner->free(runner);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

/*
 * Has a request performed for a cell.  If the machine is lost on the way, that
 * is stored among the cell's "incidents", and the request is sent again.
 */
extern json_t *runner_ask(Runner *runner, RunRequest *run,
						  const StoredCell *stored, GError **error);

#endif /* MEASURE_RUNNER_H */
