/*
 * cell_summary.c
 *	  A stored cell, with its samples reduced to means and intervals.
 */
#include "analysis/cell_summary.h"

#include <math.h>

#include "analysis/counters.h"
#include "analysis/counts.h"
#include "analysis/nodes.h"
#include "analysis/rounds.h"
#include "analysis/stalls.h"
#include "common/json.h"
#include "workload/metric_table.h"

/* What a side was, and the means of its metrics */
static json_t *
summarise_side(const json_t *cell, int side)
{
	json_t *summary = json_object();

	json_copy_fields(summary, json_array_get(cell_get(cell, sides), side),
					 ARGV("build", "compiler", "settings", "initdb_args",
						  "kernel", "prepare", "machine", "missing_hooks"));
	rounds_summarise(cell, side, summary);
	summary_put(summary, locks, counters_top_locks(cell, side));
	return summary;
}

json_t *
cell_summarise(const json_t *result, const json_t *cell)
{
	json_t *summary = json_object();
	double writes = rounds_total(cell, 0, METRIC(write_transactions));
	double checkpoints = rounds_total(cell, 0, METRIC(checkpoints));
	double vacuums = rounds_total(cell, 0, METRIC(vacuums));

	json_copy_fields(summary, cell,
					 ARGV("label", "series", "workload", "instrument",
						  "clients", "method", "driver", "slice", "reason",
						  "steady", "job", "machine", "incidents", "timed",
						  "load_transactions", "names", "subject", "rival"));
	if (nodes_cell_is_apart(result, cell))
		summary_put(summary, unlike_node, true);
	summary_put(summary, oversubscribed,
				cell_get(cell, clients) > nodes_cpus(result, cell));
	if (json_array_size(cell_get(cell, sides)) == 1)
	{
		json_object_update_new(summary, summarise_side(cell, 0));
		stalls_summarise(cell, summary);
	}
	else
	{
		writes += rounds_total(cell, 1, METRIC(write_transactions));
		checkpoints =
			MIN(checkpoints, rounds_total(cell, 1, METRIC(checkpoints)));
		vacuums = MIN(vacuums, rounds_total(cell, 1, METRIC(vacuums)));
		summary_put(summary, sides,
					json_pack("[o, o]", summarise_side(cell, 0),
							  summarise_side(cell, 1)));
	}
	summary_put(summary, counts, counts_summarise(cell));
	summary_put(summary, writes, writes > 0);
	summary_put(summary, checkpoints, round(checkpoints));
	summary_put(summary, vacuums, round(vacuums));
	summary_put(summary, foreground_only,
				writes > 0 && checkpoints + vacuums == 0 &&
					!cell_get(cell, counter));
	return summary;
}
