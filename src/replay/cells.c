/*
 * cells.c
 *	  From a replay's [cell] sections to an experiment.
 */
#include <math.h>

#include "common/console.h"
#include "common/files.h"
#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"
#include "replay/replay.h"
#include "store/records.h"
#include "workload/label.h"
#include "workload/own_metrics.h"
#include "workload/workload_read.h"

#define MAX_ROUNDS 10000

/* The other keys of a [cell] are settings, or variables after a colon. */
static const char *const cell_keys[] = {
	"published", "curve", "baseline", "clients", "instrument", "cache", NULL};

/* Unless it names one, a replay's workload is in its own folder. */
static Workload *
load_workload(const Replay *replay, GError **error)
{
	const char *name =
		json_text_at(json_object_get(replay->ini, "replay"), "workload");
	g_autofree char *dir = g_path_get_dirname(replay->path);
	g_autofree char *beside = g_canonicalize_filename(dir, NULL);
	Workload *workload = workload_load(name ? name : beside, error);

	if (workload)
		json_object_update_existing(workload->variables, replay->variables);
	return workload;
}

/* A misspelt metric would leave its column or its finding empty. */
static bool
check_metrics(const Replay *replay, const Workload *workload, GError **error)
{
	g_autoptr(GPtrArray) measured = metrics_names(workload);
	g_autoptr(GPtrArray) shown = NULL;
	const char *name;
	json_t *section;

	strlist_add(measured, ARGV("mb_per_second")); /* of microbenchmarks */
	shown = strlist_new(strlist_vector(measured));
	strlist_add(shown, ARGV("speed_up", "efficiency", "top_lock"));
	json_object_foreach(replay->ini, name, section)
	{
		const char *column = ini_section_of(name, "column");

		if (column && !metrics_check_name(shown, column, replay->path, error))
			return false;
		for (const char *const *key = replay_metric_keys; *key; key++)
			if (json_text_at(section, *key) &&
				!metrics_check_name(measured, json_text_at(section, *key),
									replay->path, error))
				return false;
	}
	return true;
}

static bool
read_method(const Replay *replay, Experiment *experiment, GError **error)
{
	const char *pin =
		json_text_at(json_object_get(replay->ini, "replay"), "pin");
	const char *round = json_text_at(replay->variables, "round");
	double rounds = ini_number(replay->variables, "rounds");
	double transactions = ini_number(replay->variables, "transactions");
	int pinned =
		pin ? text_choose(pin, ARGV("none", "auto"), "kind of pinning", error)
			: 0;

	if (pinned < 0)
		return false;
	if (!(rounds >= 1 && rounds <= MAX_ROUNDS && rounds == floor(rounds)))
		return refuse(
			error,
			"%s: the size %s needs a whole number of rounds, from 1 to %d",
			replay->path, replay->size, MAX_ROUNDS);
	experiment->max_rounds = (int) rounds;
	experiment->min_rounds = MIN(2, experiment->max_rounds);
	experiment->method.pin = pinned;
	experiment->method.transactions =
		transactions >= 1 ? (int) MIN(transactions, INT_MAX) : 0;
	return !round || text_to_seconds(round, &experiment->method.seconds, error);
}

static bool
fill_cell(const Replay *replay, Cell *cell, json_t *section, json_t *chosen,
		  GError **error)
{
	g_autoptr(json_t) settings = json_object();
	g_autoptr(json_t) varied = json_object();
	const char *cache = json_text_at(section, "cache");
	const char *key;
	json_t *value;

	json_object_foreach(section, key, value)
	{
		if (json_object_get(chosen, key))
			return refuse(error,
						  "%s varies \"%s\" between its cells, so it cannot be "
						  "set",
						  replay->name, key) ||
				   error_hint(error, "leave out that --set");
		if (key[0] == ':' && !json_object_get(cell->variables, key + 1))
			return refuse(error, "%s: the workload has no variable \"%s\"",
						  replay->path, key + 1);
		if (key[0] == ':')
			json_object_set(cell->variables, key + 1, value);
		else if (!g_strv_contains(cell_keys, key) &&
				 !settings_put(varied, key, json_string_value(value), error))
			return false;
	}
	if (!settings_merge(settings, json_object_get(replay->ini, "settings"),
						error))
		return false;
	json_object_update(settings, chosen);
	cell_add_side(cell, NULL, settings, varied);
	return !cache || cache_parse(cache, &cell->cache, error);
}

/* A section with several numbers of clients gets a cell for each. */
static bool
add_cells(const Replay *replay, Experiment *experiment, Workload *workload,
		  const char *label, json_t *section, json_t *chosen, GError **error)
{
	const char *list = json_text_at(
		json_object_get(section, "clients") ? section : replay->variables,
		"clients");
	const char *name = json_text_at(section, "instrument");
	int microbench =
		name ? text_choose(name, microbench_names, "instrument", error)
			 : MICROBENCH_NONE;
	g_autoptr(GArray) clients = NULL;
	const char *missing_package;

	if (microbench < 0 || !(clients = list ? clients_parse(list, error)
										   : g_array_ref(workload->clients)))
		return false;
	missing_package = json_text_at(json_object_get(replay->capacity, "lacks"),
								   microbench_names[microbench]);
	if (missing_package)
	{
		console_warn("\"%s\" is left out: install %s to measure it", label,
					 missing_package);
		return true;
	}
	if (experiment->cells->len + clients->len > MAX_CELLS)
		return refuse(error, "a replay may have %d cells at most", MAX_CELLS);

	for (guint i = 0; i < clients->len; i++)
	{
		int count = g_array_index(clients, int, i);
		g_autofree char *point = label_with_clients(label, count);
		Cell *cell = experiment_add_cell(
			experiment, clients->len > 1 ? point : label, workload, count);

		cell->series = clients->len > 1 ? g_strdup(label) : NULL;
		cell->microbench = microbench;
		if (!fill_cell(replay, cell, section, chosen, error))
			return false;
	}
	return true;
}

/* A section with several numbers of clients stands for its last cell. */
static const Cell *
cell_named(const Experiment *experiment, const char *name)
{
	for (guint i = experiment->cells->len; name && i-- > 0;)
	{
		const Cell *cell = experiment->cells->pdata[i];

		if (streq(cell->label, name) || streq(cell->series, name))
			return cell;
	}
	return NULL;
}

/* The sides of a cell can differ only in their settings. */
static bool
can_pair(const Cell *a, const Cell *b)
{
	return a && b && a->microbench == MICROBENCH_NONE &&
		   b->microbench == MICROBENCH_NONE && !a->workload->is_job &&
		   a->clients == b->clients && a->cache == b->cache &&
		   json_equal(a->variables, b->variables);
}

/* How the size has its pairs measured */
typedef struct Pairing
{
	int rounds;
	double seconds;
	json_t *settings;
} Pairing;

/* What the cell itself sets is the point of the contrast, and must stand. */
static void
add_pair_side(Cell *pair, const Side *side, const Pairing *pairing)
{
	g_autoptr(json_t) varied = json_copy(pairing->settings);
	const char *name;
	json_t *value;

	json_object_foreach(side->settings, name, value)
	{
		if (!json_equal(value, json_object_get(side->base_settings, name)))
			json_object_set(varied, name, value);
	}
	cell_add_side(pair, NULL, side->base_settings, varied);
}

/* Adds the two cells of a contrast in throughput as one, with two sides. */
static void
add_pair(Experiment *experiment, const char *finding, const json_t *section,
		 const Pairing *pairing)
{
	g_auto(GStrv) names = ini_list(section, "cells");
	const Cell *b = cell_named(experiment, names[0]);
	const Cell *a = b ? cell_named(experiment, names[1]) : NULL;
	g_autofree char *label = NULL;
	Cell *pair;

	if (!text_matches("(?i)^contrast$", json_text_at(section, "kind")) ||
		!streq(json_text_at(section, "metric"), "tps") || !can_pair(a, b))
		return;
	label = g_strdup_printf("%s against %s", names[0], names[1]);
	pair = experiment_add_cell(experiment, label, a->workload, a->clients);
	pair->cache = a->cache;
	pair->pair_rounds = pairing->rounds;
	pair->pair_seconds = pairing->seconds;
	json_object_update(pair->variables, a->variables);
	cell_put(pair->notes, finding, finding);
	add_pair_side(pair, a->sides, pairing);
	add_pair_side(pair, b->sides, pairing);
}

/* They come after all other cells, and only if the size asks for them. */
static bool
add_pairs(const Replay *replay, Experiment *experiment, json_t *chosen,
		  GError **error)
{
	const char *length = json_text_at(replay->variables, "pair_round");
	double rounds = ini_number(replay->variables, "pair_rounds");
	g_autoptr(json_t) settings = json_object();
	Pairing pairing = {.settings = settings};
	const char *name;
	json_t *section;

	if (!length || rounds == 0)
		return true;
	if (!(rounds >= 1 && rounds <= MAX_ROUNDS && rounds == floor(rounds)))
		return refuse(error,
					  "%s: with pair_round, pair_rounds must be a whole number "
					  "from 0 to %d",
					  replay->path, MAX_ROUNDS);
	pairing.rounds = (int) rounds;
	if (!text_to_seconds(length, &pairing.seconds, error) ||
		!settings_merge(settings, json_object_get(replay->ini, "pair_settings"),
						error))
		return false;
	json_object_update(settings, chosen);
	json_object_foreach(replay->ini, name, section)
	{
		if (ini_section_of(name, "finding"))
			add_pair(experiment, ini_section_of(name, "finding"), section,
					 &pairing);
	}
	return true;
}

Experiment *
replay_experiment(const Replay *replay, json_t *settings, GError **error)
{
	g_autoptr(Experiment) experiment = experiment_new("replay");
	g_autoptr(Workload) workload = load_workload(replay, error);
	const char *name;
	json_t *section;

	if (!workload || !check_metrics(replay, workload, error) ||
		!read_method(replay, experiment, error))
		return NULL;
	json_put_text(experiment->definition, "name", replay->name);
	json_put_text(experiment->definition, "size", replay->size);
	json_object_set(experiment->definition, "variables", replay->variables);
	json_object_set(experiment->definition, "replay", replay->ini);
	json_object_foreach(replay->ini, name, section)
	{
		const char *label = ini_section_of(name, "cell");

		if (label && !add_cells(replay, experiment, workload, label, section,
								settings, error))
			return NULL;
	}
	if (experiment->cells->len > 0)
		return add_pairs(replay, experiment, settings, error)
				   ? g_steal_pointer(&experiment)
				   : NULL;
	refuse(error, "%s has no [cell LABEL] section", replay->path);
	return NULL;
}

bool
replay_bind(Experiment *experiment, Build *build, GError **error)
{
	for (guint i = 0; i < experiment->cells->len; i++)
	{
		Cell *cell = experiment->cells->pdata[i];

		for (int side = 0; side < cell->nsides; side++)
			cell->sides[side].build = build_ref(build);
		if (!workload_bind(cell->workload, build, error))
			return false;
	}
	return true;
}
