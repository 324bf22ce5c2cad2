/*
 * nodes.c
 *	  What the machines of a result allow to be said.
 */
#include "verdict/nodes.h"

#include "common/json.h"
#include "common/text.h"
#include "samples/machine.h"

/* The metrics that are times, or grow with the speed of a timed round */
#define TIMED "^(tps|transactions)$|seconds?$|_ms$|_us_|_share$"

bool
nodes_cell_is_apart(const json_t *result, const json_t *cell)
{
	return json_object_get(cell, "machine") &&
		   !machines_are_alike(json_object_get(result, "machine"),
							   json_object_get(cell, "machine"));
}

bool
nodes_times_are_meaningless(const json_t *result)
{
	const char *metric =
		json_text_at(json_object_get(result, "plan"), "metric");

	return json_is_true(json_object_get(json_object_get(result, "machine"),
										"emulated")) &&
		   json_array_size(json_object_get(result, "cells")) > 0 &&
		   (!metric || text_matches(TIMED, metric));
}

double
nodes_cpus(const json_t *result, const json_t *cell)
{
	const json_t *own = json_object_get(cell, "machine");

	return json_number_at(own ? own : json_object_get(result, "machine"),
						  "cpus");
}
