/*
 * nodes.c
 *	  Whether the cells of a result were measured on comparable machines.
 */
#include "analysis/nodes.h"

#include "common/json.h"
#include "store/machine.h"
#include "store/records.h"
#include "workload/metric_table.h"

bool
nodes_cell_is_apart(const json_t *result, const json_t *cell)
{
	return cell_get(cell, machine) &&
		   !machines_are_alike(result_get(result, machine),
							   cell_get(cell, machine));
}

bool
nodes_times_are_meaningless(const json_t *result)
{
	Metric metric = metric_of_definition(result_get(result, plan));

	return json_is_true(
			   json_object_get(result_get(result, machine), "emulated")) &&
		   json_array_size(result_get(result, cells)) > 0 &&
		   metric.flags & METRIC_TIMED;
}

double
nodes_cpus(const json_t *result, const json_t *cell)
{
	const json_t *own = cell_get(cell, machine);

	return json_number_at(own ? own : result_get(result, machine), "cpus");
}
