/*
 * serialize.c
 *	  Cells and methods as JSON, for a pgdyno on another machine.
 */
#include "remote/serialize.h"

#include "common/command.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "workload/workload_pack.h"

/* Job arrays of earlier versions lack the last ones. */
#define METHOD_FORM "[i, b, b, b, b, f, i, f, f, f, i, b, i, i, b, i, b]"

struct Deserializer
{
	GHashTable *workloads; /* both by their JSON */
	GHashTable *builds;
};

json_t *
serialize_method(const Method *method)
{
	return json_pack(
		METHOD_FORM, method->kind, method->pgbench, method->pin, method->relink,
		method->steady, method->seconds, method->transactions, method->warm_up,
		method->slice, method->timeout, method->profile_hertz,
		method->totals_only, method->counter, method->repeat,
		method->counted_once, method->load_transactions, method->samples_waits);
}

Method
deserialize_method(json_t *packed)
{
	Method method = {0};
	int kind = 0;
	int counter = 0;
	int flags[7] = {0};

	json_unpack(packed, METHOD_FORM, &kind, &flags[0], &flags[1], &flags[2],
				&flags[3], &method.seconds, &method.transactions,
				&method.warm_up, &method.slice, &method.timeout,
				&method.profile_hertz, &flags[4], &counter, &method.repeat,
				&flags[5], &method.load_transactions, &flags[6]);
	method.kind = kind;
	method.pgbench = flags[0];
	method.pin = flags[1];
	method.relink = flags[2];
	method.steady = flags[3];
	method.totals_only = flags[4];
	method.counted_once = flags[5];
	method.samples_waits = flags[6];
	method.counter = counter;
	return method;
}

static json_t *
from_build(const Build *build, const json_t *prefixes)
{
	json_t *packed = json_pack(
		"{s:O, s:b, s:o*}", "prefix", json_object_get(prefixes, build->prefix),
		"confined", build->confined, "trusted",
		build->trusted ? from_build(build->trusted, prefixes) : NULL);

	json_put_text(packed, "spec", build->spec);
	return packed;
}

json_t *
serialize_cell(const Cell *cell, const json_t *prefixes)
{
	json_t *packed = json_pack(
		"{s:s, s:s*, s:o, s:i, s:i, s:b, s:i, s:O, s:i}", "label", cell->label,
		"series", cell->series, "workload", workload_pack(cell->workload),
		"instrument", cell->microbench, "cache", cell->cache, "shares_data",
		cell->shares_data, "most_datasets", cell->most_datasets, "variables",
		cell->variables, "clients", cell->clients);

	json_put_number(packed, "pair_rounds", cell->pair_rounds);
	json_put_number(packed, "pair_seconds", cell->pair_seconds);
	for (const Side *side = cell->sides; side < cell->sides + cell->nsides;
		 side++)
		json_append_at(packed, "sides",
					   json_pack("{s:O, s:o, s:O, s:O, s:s*, s:s*}",
								 "initdb_args", side->initdb_args, "build",
								 from_build(side->build, prefixes),
								 "base_settings", side->base_settings,
								 "settings", side->settings, "kernel",
								 side->kernel, "prepare", side->prepare));
	return packed;
}

Deserializer *
deserializer_new(void)
{
	Deserializer *deserializer = g_new(Deserializer, 1);

	deserializer->workloads = g_hash_table_new_full(
		g_str_hash, g_str_equal, g_free, (GDestroyNotify) workload_unref);
	deserializer->builds = g_hash_table_new_full(
		g_str_hash, g_str_equal, g_free, (GDestroyNotify) build_unref);
	return deserializer;
}

void
deserializer_free(Deserializer *deserializer)
{
	g_hash_table_unref(deserializer->workloads);
	g_hash_table_unref(deserializer->builds);
	g_free(deserializer);
}

static Workload *
to_workload(Deserializer *deserializer, json_t *packed, GError **error)
{
	g_autofree char *key = json_dumps(packed, JSON_COMPACT);
	Workload *workload =
		key ? g_hash_table_lookup(deserializer->workloads, key) : NULL;

	if (!workload && (workload = workload_unpack(packed, error)))
		g_hash_table_insert(deserializer->workloads, g_steal_pointer(&key),
							workload);
	return workload;
}

static Build *
to_build(Deserializer *deserializer, const json_t *packed, GError **error)
{
	g_autofree char *key = json_dumps(packed, JSON_COMPACT);
	Build *build = g_hash_table_lookup(deserializer->builds, key);
	bool confined = json_is_true(json_object_get(packed, "confined"));
	Build *trusted = NULL;

	if (build)
		return build;

	/* The user was told that the patch has no network. */
	if (confined && sandbox_problem())
	{
		refuse(error, "a patch cannot be measured on %s, since %s",
			   g_get_host_name(), sandbox_problem());
		error_hint(
			error,
			"install bubblewrap there; \"pgdyno doctor\" says what it needs");
		return NULL;
	}
	if (json_object_get(packed, "trusted") &&
		!(trusted = to_build(deserializer, json_object_get(packed, "trusted"),
							 error)))
		return NULL;
	if (!(build = build_open_confined(json_text_at(packed, "spec"),
									  json_text_at(packed, "prefix"), trusted,
									  error)))
	{
		error_hint(error,
				   "%s needs the architecture and the libraries that "
				   "the build was made with",
				   g_get_host_name());
		return NULL;
	}
	build->confined = confined;
	build->can_relink &= command_exists("cc");
	g_hash_table_insert(deserializer->builds, g_steal_pointer(&key), build);
	return build;
}

Cell *
deserialize_cell(Deserializer *deserializer, Experiment *experiment,
				 json_t *packed, GError **error)
{
	Workload *workload;
	const char *label;
	int clients, microbench, cache, shares_data, most_datasets;
	json_t *sides;
	Cell *cell;
	json_t *side;
	size_t i;

	if (json_unpack(packed, "{s:s, s:i, s:i, s:i, s:b, s:i, s:o}", "label",
					&label, "clients", &clients, "instrument", &microbench,
					"cache", &cache, "shares_data", &shares_data,
					"most_datasets", &most_datasets, "sides", &sides) != 0 ||
		json_array_size(sides) > MAX_SIDES)
	{
		fail(error, "received an invalid description of a cell");
		return NULL;
	}
	if (!(workload = to_workload(deserializer,
								 json_object_get(packed, "workload"), error)))
		return NULL;
	cell = experiment_add_cell(experiment, label, workload, clients);
	cell->series = g_strdup(json_text_at(packed, "series"));
	cell->microbench = microbench;
	cell->cache = cache;
	cell->shares_data = shares_data;
	cell->most_datasets = most_datasets;
	cell->pair_rounds =
		(int) json_number_value(json_object_get(packed, "pair_rounds"));
	cell->pair_seconds =
		json_number_value(json_object_get(packed, "pair_seconds"));
	json_object_update(cell->variables, json_object_get(packed, "variables"));
	json_array_foreach(sides, i, side)
	{
		Build *build =
			to_build(deserializer, json_object_get(side, "build"), error);

		if (!build)
			return NULL;
		cell_add_side(cell, build, json_object_get(side, "base_settings"),
					  json_object_get(side, "settings"));
		json_array_clear(cell->sides[i].initdb_args);
		json_array_extend(cell->sides[i].initdb_args,
						  json_object_get(side, "initdb_args"));
		cell->sides[i].kernel = json_text_at(side, "kernel");
		cell->sides[i].prepare = json_text_at(side, "prepare");
	}
	return cell;
}
