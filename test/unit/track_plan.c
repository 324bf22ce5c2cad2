/*
 * track_plan.c
 *	  Seeded simulations of a track: what it counts, and which commits it
 *blames.
 */
#include <math.h>

#include "analysis/records.h"
#include "track/changes.h"
#include "track/plan.h"
#include "track/summary.h"

#define COMMITS 300
#define MOST_ACTIONS 2000

/* One workload, whose count at a commit is the product of the steps so far */
typedef struct Simulation
{
	GRand *random;
	double steps[COMMITS + 1]; /* in percent */
	bool broken[COMMITS + 1];
	bool fails[COMMITS + 1];
	int revert; /* the commit whose message says so, or 0 */
	double noise;
	double outliers; /* the share of counts that are 0.085% too high */

	json_t *entries;
	int known;	/* commits on the branch */
	int counts; /* that were made */
} Simulation;

static void
simulation_clear(Simulation *simulation)
{
	g_rand_free(simulation->random);
	json_decref(simulation->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Simulation, simulation_clear)

static const char *
id_of(int position)
{
	g_autofree char *id = g_strdup_printf("%040x", position);

	return g_intern_string(id);
}

static json_t *
add_entry(Simulation *simulation, const char *label, int position)
{
	json_t *entry = entry_new(label, id_of(position));

	json_array_append_new(simulation->entries, entry);
	return entry;
}

static void
begin_stretch(Simulation *simulation, int base)
{
	entry_put(add_entry(simulation, ENTRY_STRETCH, base), environment,
			  json_pack("{s:{s:{s:b}}}", "workloads", "work", "counted", true));
}

static Simulation
simulation_new(guint32 seed)
{
	Simulation simulation = {.random = g_rand_new_with_seed(seed),
							 .entries = json_array()};

	begin_stretch(&simulation, 0);
	return simulation;
}

static double
count_at(const Simulation *simulation, int position)
{
	double count = 1e7;
	double gaussian = sqrt(-2 * log(1 - g_rand_double(simulation->random))) *
					  cos(2 * G_PI * g_rand_double(simulation->random));

	for (int i = 0; i <= position; i++)
		count *= 1 + simulation->steps[i] / 100;
	if (g_rand_double(simulation->random) < simulation->outliers)
		count *= 1.00085;
	return count * (1 + simulation->noise / 100 * gaussian);
}

/* With a reference, it knows as well as the object code whether to skip. */
static void
count(Simulation *simulation, const Action *action)
{
	int position = action->position;
	bool is_same = action->reference >= 0 && !simulation->fails[position];
	json_t *entry = add_entry(
		simulation, simulation->broken[position] ? ENTRY_BROKEN : ENTRY_COUNT,
		position);

	for (int i = MIN(position, action->reference);
		 is_same && i < MAX(position, action->reference); i++)
		is_same = simulation->steps[i + 1] == 0 && !simulation->fails[i];
	entry_put(entry, purpose, action->purpose);
	entry_put(entry, repeat, action->repeat);
	if (action->reference >= 0)
		entry_put(entry, reference, id_of(action->reference));
	if (simulation->broken[position])
		entry_put(entry, error, "it does not build");
	else if (is_same)
		entry_put(entry, skipped, 1);
	else if (simulation->fails[position])
		entry_put(entry, failures, json_pack("{s:s}", "work", "it crashes"));
	else
		entry_put(entry, counts,
				  json_pack("{s:f}", "work", count_at(simulation, position)));
	simulation->counts += !is_same;
}

static bool
take_action(Simulation *simulation)
{
	g_autoptr(Journal) journal = journal_read(simulation->entries);
	g_auto(Action) action = plan_next(journal, (Margins){0.2, 2});
	json_t *entry;

	if (action.kind == ACTION_COUNT)
	{
		count(simulation, &action);
		return true;
	}
	entry = add_entry(simulation,
					  action.kind == ACTION_STEP	 ? ENTRY_STEP
					  : action.kind == ACTION_TIMING ? ENTRY_TIMING
													 : ENTRY_SETTLED,
					  action.position);
	entry_put(entry, tip, id_of(simulation->known - 1));
	if (action.before >= 0)
		entry_put(entry, before, id_of(action.before));
	if (action.kind == ACTION_STEP)
		entry_put(entry, steps,
				  json_pack("{s:{s:f}}", "work", "speed_ratio", 0.9));
	return action.kind != ACTION_SETTLE;
}

static void
catch_up_to(Simulation *simulation, int tip)
{
	json_t *entry = add_entry(simulation, ENTRY_COMMITS, 0);
	int actions = 0;

	entry_put(entry, kept, simulation->known);
	for (; simulation->known <= tip; simulation->known++)
		json_append_at(entry, "added",
					   json_pack("{s:s, s:b, s:b}", "id",
								 id_of(simulation->known), "changes_code", true,
								 "may_revert",
								 simulation->known == simulation->revert));
	while (take_action(simulation))
		g_assert_cmpint(++actions, <, MOST_ACTIONS);
}

static json_t *
document_of(const Simulation *simulation)
{
	g_autoptr(json_t) result = json_pack("{s:{s:f}, s:O}", "plan", "margin",
										 0.2, "cells", simulation->entries);
	json_t *document = json_object();

	track_summarise(result, document);
	return document;
}

/* Such as "7 20-23", for a step and a range */
static char *
places_of(const json_t *changes)
{
	GString *text = g_string_new(NULL);
	json_t *change;
	size_t i;

	json_array_foreach(changes, i, change)
	{
		double last = change_get(change, position);

		g_string_append(text, i > 0 ? " " : "");
		if (change_get(change, candidates) > 1)
			g_string_append_printf(text, "%.0f-",
								   last + 1 - change_get(change, candidates));
		g_string_append_printf(text, "%.0f", last);
	}
	return g_string_free(text, FALSE);
}

static char *
blamed_by(const Simulation *simulation)
{
	g_autoptr(json_t) document = document_of(simulation);

	return places_of(json_object_get(document, "changes"));
}

/* The same must be found whether the commits come at once, or a few at a time.
 */
static void
test_history(void)
{
	for (int batch = 1; batch <= COMMITS; batch = batch * 6 + 1)
	{
		g_auto(Simulation) simulation = simulation_new(batch);
		g_autoptr(json_t) document = NULL;
		g_autofree char *blamed = NULL;
		const json_t *creep;
		json_t *commit;
		size_t i;

		simulation.noise = 0.001;
		simulation.steps[23] = 0.3;
		simulation.steps[60] = 5;
		simulation.steps[simulation.revert = 66] = 100 / 1.05 - 100;
		simulation.steps[112] = -10;
		for (i = 110; i < 115; i++)
			simulation.broken[i] = simulation.fails[i + 150] = true;
		for (i = 150; i < 190; i++)
			simulation.steps[i] = i == 170 ? 0.12 : 0.05;
		for (int tip = batch; tip < COMMITS + batch; tip += batch)
			catch_up_to(&simulation, MIN(tip, COMMITS));

		blamed = blamed_by(&simulation);
		g_assert_cmpstr(blamed, ==, "23 60 66 110-115");
		document = document_of(&simulation);
		creep = json_array_get(json_object_get(document, "creep"), 0);
		g_assert_cmpfloat_with_epsilon(
			json_number_at(creep, "instructions_ratio"), 1.0209, 0.0002);
		g_assert_cmpuint(json_array_size(json_object_get(creep, "commits")), ==,
						 10);
		json_array_foreach(json_object_get(creep, "commits"), i, commit)
		{
			g_assert_cmpfloat(change_get(commit, candidates), ==, 1);
			g_assert_cmpfloat(
				simulation.steps[(int) change_get(commit, position)], ==,
				i == 0 ? 0.12 : 0.05);
		}
	}
}

static void
test_backlog_is_bisected(void)
{
	g_auto(Simulation) simulation = simulation_new(1);
	g_autofree char *blamed = NULL;

	simulation.steps[101] = 10;
	catch_up_to(&simulation, COMMITS);
	g_assert_cmpstr(blamed = blamed_by(&simulation), ==, "101");

	/* The ends, the search, and a repeat on each side */
	g_assert_cmpint(simulation.counts, <=, 2 + 9 + 2);
}

/* Its counts vary by more than the margin, and it is not told so. */
static void
test_noise_is_not_blamed(void)
{
	const int tries = 200;
	int wrong = 0;
	int found = 0;

	for (int seed = 0; seed < tries; seed++)
	{
		g_auto(Simulation) simulation = simulation_new(seed);
		g_autofree char *blamed = NULL;

		simulation.noise = 0.3;
		simulation.steps[77] = 6;
		for (int tip = 30; tip <= COMMITS; tip += 30)
			catch_up_to(&simulation, tip);
		blamed = blamed_by(&simulation);
		wrong += *blamed && !streq(blamed, "77");
		found += streq(blamed, "77");
	}
	g_test_message("of %d, %d were right and %d blamed another commit", tries,
				   found, wrong);
	g_assert_cmpint(wrong, <=, tries / 100);
	g_assert_cmpint(found, >=, tries * 98 / 100);
}

/* It runs only from some commit on, and has a step soon after. */
static void
test_late_workload(void)
{
	g_auto(Simulation) simulation = simulation_new(1);
	g_autoptr(json_t) document = NULL;
	g_autofree char *blamed = NULL;
	const json_t *failure;

	for (int i = 0; i < 40; i++)
		simulation.fails[i] = true;
	simulation.steps[41] = 1;
	catch_up_to(&simulation, COMMITS);
	g_assert_cmpstr(blamed = blamed_by(&simulation), ==, "41");
	document = document_of(&simulation);
	failure = json_array_get(
		json_object_get(json_array_get(json_object_get(document, "series"), 0),
						"failures"),
		0);
	g_assert_cmpstr(json_text_at(failure, "since"), ==, id_of(0));
	g_assert_cmpstr(json_text_at(failure, "until"), ==, id_of(40));
}

static void
test_noise_is_forgotten(void)
{
	g_auto(Simulation) simulation = simulation_new(1);
	g_autofree char *blamed = NULL;

	simulation.noise = 2;
	catch_up_to(&simulation, 15);
	simulation.noise = 0;
	for (int tip = 16; tip < COMMITS; tip++)
	{
		simulation.steps[tip] = 1e-6;
		catch_up_to(&simulation, tip);
	}
	simulation.steps[COMMITS] = 0.3;
	catch_up_to(&simulation, COMMITS);
	g_assert_true(g_str_has_suffix(blamed = blamed_by(&simulation), "300"));
}

static void
test_outliers_are_not_creep(void)
{
	size_t named = 0;

	for (int seed = 0; seed < 50; seed++)
	{
		g_auto(Simulation) simulation = simulation_new(seed);
		g_autoptr(json_t) document = NULL;
		const json_t *creep;
		json_t *commit;
		size_t i;

		simulation.outliers = 0.05;
		for (i = 1; i <= 60; i++)
			simulation.steps[i] = i % 15 == 0 ? 0.15 : 1e-6;
		for (int tip = 1; tip <= 60; tip++)
			catch_up_to(&simulation, tip);
		document = document_of(&simulation);
		creep = json_array_get(json_object_get(document, "creep"), 0);
		json_array_foreach(json_object_get(creep, "commits"), i, commit)
			g_assert_cmpint((int) change_get(commit, position) % 15, ==, 0);
		named += json_array_size(json_object_get(creep, "commits"));
	}
	g_assert_cmpuint(named, >, 50);
}

/* A new compiler moves the count at the very commit that the stretches share.
 */
static void
test_stretches_are_apart(void)
{
	g_auto(Simulation) simulation = simulation_new(1);
	g_autoptr(json_t) document = NULL;

	simulation.steps[5] = simulation.steps[15] = simulation.steps[25] = 0.15;
	catch_up_to(&simulation, 20);
	simulation.steps[0] = 8;
	begin_stretch(&simulation, 20);
	catch_up_to(&simulation, 40);
	document = document_of(&simulation);
	g_assert_cmpuint(json_array_size(json_object_get(document, "changes")), ==,
					 0);
	g_assert_cmpfloat_with_epsilon(
		json_number_at(json_array_get(json_object_get(document, "creep"), 0),
					   "instructions_ratio"),
		pow(1.0015, 3), 1e-6);
}

static void
test_creep_starts_at_release(void)
{
	g_auto(Simulation) simulation = simulation_new(1);
	g_autoptr(json_t) document = NULL;
	const json_t *creep;

	for (int i = 1; i <= 30; i++)
		simulation.steps[i] = 0.1;
	for (int tip = 1; tip <= 30; tip++)
		catch_up_to(&simulation, tip);
	entry_put(add_entry(&simulation, ENTRY_COMMITS, 0), kept, 31);
	entry_put(json_array_get(simulation.entries,
							 json_array_size(simulation.entries) - 1),
			  tags, json_pack("{s:s}", id_of(20), "REL_1"));
	document = document_of(&simulation);
	creep = json_array_get(json_object_get(document, "creep"), 0);
	g_assert_cmpstr(json_text_at(creep, "tag"), ==, "REL_1");
	g_assert_cmpfloat_with_epsilon(json_number_at(creep, "instructions_ratio"),
								   pow(1.001, 10), 1e-6);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/track/history", test_history);
	g_test_add_func("/track/backlog", test_backlog_is_bisected);
	g_test_add_func("/track/noise", test_noise_is_not_blamed);
	g_test_add_func("/track/forgotten", test_noise_is_forgotten);
	g_test_add_func("/track/outliers", test_outliers_are_not_creep);
	g_test_add_func("/track/late", test_late_workload);
	g_test_add_func("/track/stretches", test_stretches_are_apart);
	g_test_add_func("/track/release", test_creep_starts_at_release);
	return g_test_run();
}
