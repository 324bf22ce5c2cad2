/*
 * noise.c
 *	  Measuring the smallest change that this machine can detect.
 */
#include "admin/noise.h"

#include <math.h>

#include "analysis/rounds.h"
#include "build/manifest.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "measure/alternate.h"
#include "measure/schedule.h"
#include "workload/workload_read.h"

#define WORKLOAD "select-only"
#define FEWEST_ROUNDS 4

/* The standard normal quantile for a power of 80% */
#define POWER 0.84

/* The spin loop has the slices and rounds of a server with one client. */
#define SLICE_SECONDS 0.002
#define SLICES 700
#define TABLE_WORDS ((size_t) 1 << 19)

typedef struct Trial
{
	Runner *runner;
	const Cell *cell; /* NULL to time a spin loop */
	Method method;
	json_t *record;
	guint64 *table;
	GArray *changes; /* ln(speed of B / speed of A), for each round */
} Trial;

Build *
noise_find_build(void)
{
	g_autofree char *builds = home_peek("builds");
	g_autoptr(GPtrArray) names = builds ? dir_list(builds) : strlist_new(NULL);

	for (guint i = names->len; i-- > 0;)
	{
		g_autofree char *entry = path_join(builds, names->pdata[i]);
		g_autofree char *prefix = path_join(entry, "install");
		g_autoptr(Build) build =
			text_matches("^\\d", names->pdata[i]) && manifest_check(entry, NULL)
				? build_open(names->pdata[i], prefix, NULL)
				: NULL;

		/* A build with meson does not say how it was configured. */
		if (build &&
			!text_matches("cassert|-O[0g]",
						  json_text_at(build->facts, "configure")) &&
			text_matches("-O", json_text_at(build->facts, "configure")))
			return g_steal_pointer(&build);
	}
	return NULL;
}

/* Like a server, it depends on the caches as much as on the core. */
static double
spin_rate(guint64 *table)
{
	double start = clock_seconds();
	guint64 state = table[0];
	double steps = 0;
	double took;

	do
	{
		for (int i = 0; i < 100; i++, steps++)
			state = table[(state >> 32) % TABLE_WORDS] +=
				state * 6364136223846793005U + 1;
	} while ((took = clock_seconds() - start) < SLICE_SECONDS);
	table[0] = state;
	return steps / took;
}

static bool
take_round(void *arg, ScheduledRound *round, GError **error)
{
	const Trial *trial = arg;
	g_auto(RunRequest) run = {.cell = trial->cell, .method = trial->method};
	g_autoptr(json_t) samples = NULL;
	double speeds[MAX_SIDES] = {0};
	double change;

	if (!isnan(round->seconds_left))
		console_progress("measuring the noise: about %.0f s to go",
						 fmax(round->seconds_left, 1));
	if (trial->cell && !(samples = alternate_run_round(
							 trial->runner, &run,
							 &(StoredCell){.record = trial->record}, error)))
		return false;
	for (int side = 0; samples && side < MAX_SIDES; side++)
		speeds[side] = json_number_at(
			json_object_get(json_array_get(samples, side), "metrics"), "tps");
	for (int slice = 0; !samples && slice < SLICES; slice++)
		speeds[slice % MAX_SIDES] += spin_rate(trial->table);
	change = log(speeds[1] / speeds[0]);
	g_array_append_val(trial->changes, change);
	return interrupt_check(error);
}

static json_t *
take_rounds(Trial *trial, double seconds, GError **error)
{
	g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(double));
	CellProgress progress = {0};
	const Schedule schedule = {.count = 1,
							   .cells = &progress,
							   .min_rounds = FEWEST_ROUNDS,
							   .max_rounds = INT_MAX,
							   .budget = seconds,
							   .run_round = take_round,
							   .arg = trial};
	json_t *noise;
	double sd;
	double in_a_minute;

	trial->changes = changes;
	if (!schedule_run(&schedule, error))
		return NULL;
	sd = stats_sd(rounds_values(changes), changes->len);
	in_a_minute = floor(60 * changes->len / progress.seconds);
	noise = json_pack("{s:s, s:i}", "basis", trial->cell ? WORKLOAD : "loop",
					  "rounds", changes->len);
	json_put_number(noise, "round_sd", sd);
	json_put_number(
		noise, "resolvable",
		expm1((stats_anytime_critical(ALPHA, (size_t) in_a_minute) + POWER) *
			  sd / sqrt(in_a_minute)));
	return noise;
}

json_t *
noise_measure(Build *build, double seconds, GError **error)
{
	g_autoptr(Experiment) experiment = experiment_new("doctor");
	g_autoptr(Runner) runner = runner_local();
	g_autoptr(Workload) workload =
		build ? workload_load(WORKLOAD, error) : NULL;
	g_autoptr(json_t) none = json_object();
	g_autoptr(json_t) record = json_object();
	g_autoptr(json_t) machine = NULL;
	g_autofree guint64 *table = g_new0(guint64, TABLE_WORDS);
	g_auto(RunRequest) run = {.method = {.pin = true}};

	if ((build && !workload) || !(machine = runner->describe(runner, error)))
		return NULL;
	if (build)
	{
		if (!experiment_add_sweep(experiment, workload, MAX_SIDES,
								  (Build *[]){build, build},
								  (json_t *[]){none, none}, error))
			return NULL;
		run.cell = experiment->cells->pdata[0];
		if (!alternate_choose_method(runner, &run,
									 &(StoredCell){.record = record}, error))
			return NULL;
	}
	return take_rounds(
		&(Trial){runner, run.cell, run.method, record, table, NULL}, seconds,
		error);
}
