/*
 * plan.c
 *	  What the measuring loop is to do.
 */
#include "samples/plan.h"

static void
cell_free(void *arg)
{
	Cell *cell = arg;

	for (int i = 0; i < cell->nsides; i++)
	{
		build_unref(cell->sides[i].build);
		json_decref(cell->sides[i].base_settings);
		json_decref(cell->sides[i].settings);
	}
	workload_unref(cell->workload);
	g_free(cell->label);
	g_free(cell);
}

Plan *
plan_new(const char *kind)
{
	Plan *plan = g_new0(Plan, 1);

	plan->kind = kind;
	plan->definition = json_object();
	plan->cells = g_ptr_array_new_with_free_func(cell_free);
	plan->min_rounds = 1;
	plan->max_rounds = INT_MAX;
	return plan;
}

void
plan_free(Plan *plan)
{
	json_decref(plan->definition);
	g_ptr_array_unref(plan->cells);
	g_free(plan);
}

Cell *
plan_add_cell(Plan *plan, const char *label, Workload *workload)
{
	Cell *cell = g_new0(Cell, 1);

	cell->label = g_strdup(label);
	cell->workload = workload_ref(workload);
	g_ptr_array_add(plan->cells, cell);
	return cell;
}

void
cell_add_side(Cell *cell, Build *build, json_t *settings, json_t *varied)
{
	Side *side;

	g_assert(cell->nsides < MAX_SIDES);
	side = &cell->sides[cell->nsides++];
	side->build = build_ref(build);
	side->base_settings = json_copy(cell->workload->settings);
	json_object_update(side->base_settings, settings);
	side->settings = json_copy(side->base_settings);
	json_object_update(side->settings, varied);
}
