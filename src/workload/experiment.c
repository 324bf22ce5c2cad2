/*
 * experiment.c
 *	  An experiment: its cells, their sides, and the method of measuring.
 */
#include "workload/experiment.h"

#include "common/ini.h"
#include "common/json.h"
#include "workload/label.h"
#include "workload/workload_options.h"

const char *const method_names[] = {"auto", "slices", "whole", "counts", NULL};
const char *const counter_names[] = {"callgrind", "hardware", "task-clock",
									 NULL};

static void
cell_free(void *arg)
{
	Cell *cell = arg;

	for (int i = 0; i < cell->nsides; i++)
	{
		g_clear_pointer(&cell->sides[i].build, build_unref);
		json_decref(cell->sides[i].base_settings);
		json_decref(cell->sides[i].settings);
		json_decref(cell->sides[i].initdb_args);
	}
	workload_unref(cell->workload);
	json_decref(cell->variables);
	json_decref(cell->notes);
	g_free(cell->label);
	g_free(cell->series);
	g_free(cell);
}

Experiment *
experiment_new(const char *kind)
{
	Experiment *experiment = g_new0(Experiment, 1);

	experiment->kind = kind;
	experiment->definition = json_object();
	experiment->cells = g_ptr_array_new_with_free_func(cell_free);
	experiment->min_rounds = 1;
	experiment->max_rounds = INT_MAX;
	return experiment;
}

void
experiment_free(Experiment *experiment)
{
	json_decref(experiment->definition);
	g_ptr_array_unref(experiment->cells);
	g_free(experiment);
}

Cell *
experiment_add_cell(Experiment *experiment, const char *label,
					Workload *workload, int clients)
{
	Cell *cell = g_new0(Cell, 1);

	cell->label = g_strdup(label);
	cell->notes = json_object();
	cell->workload = workload_ref(workload);
	cell->variables = json_copy(workload->variables);
	cell->cache = workload->cache;
	cell->clients = clients;
	cell->most_datasets = INT_MAX;
	g_ptr_array_add(experiment->cells, cell);
	return cell;
}

void
cell_add_side(Cell *cell, Build *build, json_t *settings, json_t *varied)
{
	Side *side;

	g_assert(cell->nsides < MAX_SIDES);
	side = &cell->sides[cell->nsides++];
	side->build = build ? build_ref(build) : NULL;
	side->base_settings = json_copy(cell->workload->settings);
	json_object_update(side->base_settings, settings);
	side->settings = json_copy(side->base_settings);
	json_object_update(side->settings, varied);
	side->initdb_args = workload_initdb_args(cell->workload);
}

Method
cell_method(const Experiment *experiment, const Cell *cell)
{
	Method method = experiment->method;

	if (cell && cell->pair_rounds > 0)
	{
		method.kind = METHOD_SLICES;
		method.pin = true;
		method.seconds = cell->pair_seconds;
		method.transactions = 0;
	}
	return method;
}

bool
cell_must_alternate(const Cell *cell)
{
	return cell->sides[0].kernel || cell->sides[0].prepare;
}

char *
cell_servers_key(const Cell *cell)
{
	const Workload *workload = cell->workload;
	g_autoptr(json_t) key = NULL;

	if (!workload->shares_servers || workload->measured != MEASURED_LOAD ||
		workload->standby != STANDBY_NONE || cell_must_alternate(cell))
		return NULL;

	/* A command has one set-up for all the workloads that share. */
	key = json_pack("[i]", cell->clients);
	for (const Side *side = cell->sides; side < cell->sides + cell->nsides;
		 side++)
		json_array_append_new(key,
							  json_pack("[s, O, O]", side->build->prefix,
										side->settings, side->initdb_args));
	return json_dumps(key, JSON_COMPACT | JSON_SORT_KEYS);
}

Cell
cell_side_alone(const Cell *cell, int side)
{
	Cell alone = *cell;

	alone.nsides = 1;
	alone.sides[0] = cell->sides[side];
	return alone;
}

/*
 * NULL for a folder, whose name stands for its scripts.  A replay resumes only
 * if its workload is described just as it was stored.
 */
static json_t *
describe_scripts(const Workload *workload)
{
	json_t *scripts = workload->from_options ? json_array() : NULL;

	for (guint i = 0; scripts && i < workload->scripts->len; i++)
	{
		const Script *script = workload->scripts->pdata[i];
		json_t *entry = json_object();

		json_put_text(entry, "name", script->name);
		json_put_number(entry, "weight", script->weight);
		json_array_append_new(scripts, entry);
	}
	return scripts;
}

static json_t *
unless_empty(json_t *container)
{
	return json_array_size(container) + json_object_size(container) > 0
			   ? container
			   : NULL;
}

json_t *
cell_describe(const Cell *cell)
{
	const Workload *workload = cell->workload;
	g_autofree char *digest = workload_digest(workload);
	json_t *sides = json_array();
	json_t *record;

	for (const Side *side = cell->sides; side < cell->sides + cell->nsides;
		 side++)
		json_array_append_new(
			sides, json_pack("{s:O, s:O, s:s*, s:s*, s:O*}", "build",
							 side->build->facts, "settings", side->settings,
							 "kernel", side->kernel, "prepare", side->prepare,
							 "initdb_args", unless_empty(side->initdb_args)));
	record = json_pack(
		"{s:s, s:s*, s:{s:s, s:s, s:O, s:s, s:o*, s:O*}, s:s*, s:i, s:o, s:[]}",
		"label", cell->label, "series", cell->series, "workload", "name",
		workload->name, "protocol", protocol_names[workload->protocol],
		"variables", cell->variables, "digest", digest, "scripts",
		describe_scripts(workload), "options", unless_empty(workload->options),
		"timed", workload_timed_unit(workload), "clients", cell->clients,
		"sides", sides, "samples");
	json_object_update(record, cell->notes);
	return record;
}

/* Each of the combinations so far, with each value of one more setting */
static json_t *
combine(const json_t *combinations, const char *name, char **values,
		GError **error)
{
	g_autoptr(json_t) more = json_array();
	json_t *combination;
	size_t i;

	if (!values[0] ||
		json_array_size(combinations) * g_strv_length(values) > MAX_CELLS)
	{
		refuse(error,
			   "a sweep needs values for \"%s\", and may have %d cells at most",
			   name, MAX_CELLS);
		return NULL;
	}
	json_array_foreach(combinations, i, combination)
		for (char **value = values; *value; value++)
		{
			json_t *longer = json_copy(combination);

			json_array_append_new(more, longer);
			if (!settings_put(longer, name, *value, error))
				return NULL;
		}
	return g_steal_pointer(&more);
}

/* A setting that the user chose for all sides is not swept. */
static json_t *
swept_settings(const Workload *workload, int nsides, json_t *const *chosen,
			   GError **error)
{
	json_t *combinations = json_pack("[{}]");
	const char *name;
	json_t *list;

	json_object_foreach(workload->sweep, name, list)
	{
		g_auto(GStrv) values = ini_list(workload->sweep, name);
		g_autoptr(json_t) fewer = NULL;

		if (json_object_get(chosen[0], name) &&
			json_object_get(chosen[nsides - 1], name))
			continue;
		fewer = combinations;
		if (json_object_get(chosen[0], name) ||
			json_object_get(chosen[nsides - 1], name))
		{
			refuse(error,
				   "\"%s\" is swept, and so cannot be set for one side alone",
				   name);
			return NULL;
		}
		if (!(combinations = combine(fewer, name, values, error)))
			break;
	}
	return combinations;
}

bool
experiment_check_sweep(const Workload *workload, GError **error)
{
	g_autoptr(json_t) all =
		swept_settings(workload, 1, (json_t *[]){NULL}, error);

	return all != NULL;
}

bool
experiment_add_sweep(Experiment *experiment, Workload *workload, int nsides,
					 Build *const *builds, json_t *const *settings,
					 GError **error)
{
	g_autoptr(json_t) combinations =
		swept_settings(workload, nsides, settings, error);
	json_t *varied;
	size_t i;

	if (!combinations || !workload_bind(workload, builds[0], error))
		return false;
	if (experiment->cells->len +
			json_array_size(combinations) * workload->clients->len >
		MAX_CELLS)
		return refuse(error, "a sweep may have %d cells at most", MAX_CELLS);
	json_array_foreach(combinations, i, varied)
		for (guint j = 0; j < workload->clients->len; j++)
		{
			int clients = g_array_index(workload->clients, int, j);
			g_autofree char *label = label_of_sweep(workload, clients, varied);
			Cell *cell =
				experiment_add_cell(experiment, label, workload, clients);

			for (int side = 0; side < nsides; side++)
				cell_add_side(cell, builds[side], settings[side], varied);
		}
	return true;
}
