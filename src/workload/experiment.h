/*
 * experiment.h
 *	  An experiment: its cells, their sides, and the method of measuring.
 */
#ifndef WORKLOAD_EXPERIMENT_H
#define WORKLOAD_EXPERIMENT_H

#include "driver/microbench.h"
#include "workload/workload.h"

/* A server to measure */
typedef struct Side
{
	Build *build;
	json_t *base_settings; /* the data is prepared with these */
	json_t *settings;	   /* the same, and those that the cell varies */
	json_t *initdb_args;   /* an array */

	/* The state that it needs the machine in.  Borrowed; either may be NULL. */
	const char *kernel;
	const char *prepare; /* a shell command of the user's */
} Side;

/* One combination of parameters */
typedef struct Cell
{
	char *label;
	char *series;  /* of cells that differ only in clients; may be NULL */
	json_t *notes; /* further fields of its record, for reports alone */
	Workload *workload;
	Microbench
		microbench; /* if there is one, it runs in place of the workload */
	Cache cache;
	bool shares_data;  /* may take what another build has prepared */
	int most_datasets; /* if more are kept as it opens, all are made anew */
	json_t *variables;
	int clients;
	int nsides;
	Side sides[MAX_SIDES];

	/* For a pair among cells of one side, which is measured as compare would */
	int pair_rounds; /* in each round of the experiment; 0 for other cells */
	double pair_seconds;
} Cell;

typedef enum MethodKind
{
	METHOD_AUTO,
	METHOD_SLICES,
	METHOD_WHOLE,
	METHOD_COUNTS, /* instructions are counted, and nothing is timed */
} MethodKind;

extern const char *const method_names[];

typedef enum Counter
{
	COUNTER_CALLGRIND,
	COUNTER_HARDWARE,
	COUNTER_TASK_CLOCK, /* lets tests run the code for the hardware anywhere */
} Counter;

extern const char *const counter_names[];

/* How rounds are run.  What is left at 0 is chosen for each cell. */
typedef struct Method
{
	MethodKind kind;
	bool pgbench; /* drives the load, in place of our own driver */
	bool pin;
	bool relink;
	bool steady;		   /* a round spans two checkpoints */
	double seconds;		   /* of work for each side in a round */
	int transactions;	   /* for each client, in place of that */
	int load_transactions; /* for each client, to write the WAL of --measure */
	double warm_up;
	double slice;
	double timeout;
	int profile_hertz;	/* if not 0, perf samples the servers */
	bool samples_waits; /* only for METHOD_WHOLE */

	/* For METHOD_COUNTS */
	bool totals_only;  /* nobody will ask which functions differ */
	bool counted_once; /* most cells will get no second round */
	bool screens;	   /* a short count, with no run for the other metrics */
	Counter counter;
	int repeat; /* the number of the round, from 1 */
} Method;

/* Where the length of rounds varies, as multiples of the method's seconds */
#define SHORT_ROUND (1.0 / 3)
#define LONG_ROUND 1.5

/* What counts as a hang outside the measured work: in a set-up, say */
static inline double
method_setup_timeout(const Method *method)
{
	return MAX(method->timeout, 3600);
}

/*
 * Looks at a result as it stands, and returns whether a cell needs no more
 * rounds.  It describes the cell in "status", for the progress line.
 */
typedef bool (*StopCheck)(const json_t *result, size_t cell, GString *status);

typedef struct Experiment
{
	const char *kind;	/* the command, as results name it */
	json_t *definition; /* stored with the result, for its report */
	GPtrArray *cells;
	Method method;
	StopCheck stop_check; /* may be NULL */

	/* Whether a cell has had enough of short rounds; may be NULL */
	bool (*wants_long_rounds)(const json_t *result, size_t cell);

	bool resumes;  /* goes on with an earlier try that was cut short */
	bool explains; /* adds rounds that say why, once the verdicts are in */

	/* Whether those rounds left a cell unexplained, so that it is counted */
	bool (*needs_counts)(const json_t *cell);

	int min_rounds;
	int max_rounds;
	int interval_rounds; /* that a verdict needs at least; 0 if there is none */
	double budget; /* seconds, or 0; no round starts that would overrun it */
} Experiment;

extern Experiment *experiment_new(const char *kind);
extern void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

extern Cell *experiment_add_cell(Experiment *experiment, const char *label,
								 Workload *workload, int clients);

/* "varied" may be NULL, and so may "build" until the experiment is run. */
extern void cell_add_side(Cell *cell, Build *build, json_t *settings,
						  json_t *varied);

/* The experiment's method, before any choice for the cell */
extern Method cell_method(const Experiment *experiment, const Cell *cell);

/* Do its sides need the machine in different states? */
extern bool cell_must_alternate(const Cell *cell);

/* Equal for cells that can run on the same servers; NULL if it shares none */
extern char *cell_servers_key(const Cell *cell);

/* The cell with one of its sides, for as long as the cell itself lasts */
extern Cell cell_side_alone(const Cell *cell, int side);

/* As a result records it, with no samples yet */
extern json_t *cell_describe(const Cell *cell);

/*
 * Adds a cell for each combination of the workload's clients and swept
 * settings.  "builds" and "settings" have an entry for each side.
 */
extern bool experiment_add_sweep(Experiment *experiment, Workload *workload,
								 int nsides, Build *const *builds,
								 json_t *const *settings, GError **error);

/* Finds what is wrong with a sweep before anything is built. */
extern bool experiment_check_sweep(const Workload *workload, GError **error);

#endif /* WORKLOAD_EXPERIMENT_H */
