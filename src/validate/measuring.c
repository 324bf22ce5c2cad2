/*
 * measuring.c
 *	  What a validation measures: its builds, its workloads and its cells.
 */
#include "validate/measuring.h"

#include "build/extension.h"
#include "common/console.h"
#include "common/json.h"
#include "measure/probe.h"
#include "measure/screen.h"
#include "source/instrument.h"
#include "validate/object_code.h"
#include "validate/selection.h"
#include "workload/work_record.h"

/* Two builds to compare */
typedef struct Pair
{
	Build *builds[MAX_SIDES];
	size_t patch; /* by which they differ, from 1; or 0 for the series */
} Pair;

static void
pair_clear(void *arg)
{
	Pair *pair = arg;

	for (int side = 0; side < MAX_SIDES; side++)
		g_clear_pointer(&pair->builds[side], build_unref);
}

static void
add_pair(GArray *pairs, Build *before, Build *after, size_t patch)
{
	g_array_append_vals(
		pairs, &(Pair){{build_ref(before), build_ref(after)}, patch}, 1);
}

static Build *
build_to_measure(ValidateState *state, const char *what, const char *tree,
				 BuildVariant variant, Build *base, GError **error)
{
	g_autofree char *prefix = NULL;
	g_autoptr(BuildDirs) build_dirs =
		builds_compile(state, what, tree, variant, &prefix, error);
	g_autoptr(BuildDirs) base_dirs = NULL;
	g_autoptr(Build) build = NULL;

	if (!build_dirs)
		return NULL;
	if (!(build = build_open_confined(what, prefix, base, error)))
	{
		error_recast(error, DYNO_ERROR_USAGE, DYNO_ERROR_UNBUILDABLE);
		return NULL;
	}
	build_set_source(build, state->validation->base->git_tree);
	return !streq(tree, state->tree) ||
				   (builds_record_warnings(state, build_dirs, variant,
										   &base_dirs, error) &&
					(state->has_test_build ||
					 builds_record_compiled(state, build_dirs, error)))
			   ? g_steal_pointer(&build)
			   : NULL;
}

/* A patch that does not build by itself is measured with the next that does. */
static bool
build_each_patch(ValidateState *state, BuildVariant variant, Build *base,
				 Build *whole, GArray *pairs, GError **error)
{
	g_autoptr(Build) before = build_ref(base);
	json_t *patch;
	size_t i;

	json_array_foreach(json_object_get(state->findings, "patches"), i, patch)
	{
		const char *tree = json_text_at(patch, "tree");
		g_autofree char *what = g_strdup_printf("the series up to #%zu", i + 1);
		g_autoptr(Build) after = NULL;
		g_autoptr(GError) apply_error = NULL;

		if (!streq(json_text_at(patch, "result"), "applied"))
			continue;
		after = streq(tree, state->tree)
					? build_ref(whole)
					: build_to_measure(state, what, tree, variant, base, error);

		/* If our own patches do not apply, the caller retries without them. */
		if (!after && (!is_unbuildable(*error) ||
					   !builds_set_tree(state, tree, variant, &apply_error)))
			return false;
		if (!after)
		{
			g_clear_error(error);
			json_append_printf(json_object_get(state->findings, "notes"),
							   "The series up to #%zu does not build, so that "
							   "patch is measured together with the next.",
							   i + 1);
			continue;
		}
		if (before != base || after != whole)
			add_pair(pairs, before, after, i + 1);
		build_unref(before);
		before = g_steal_pointer(&after);
	}
	return true;
}

/* The first pair is the base and the whole series. */
static bool
build_pairs(ValidateState *state, BuildVariant variant, GArray *pairs,
			char **base_tree, GError **error)
{
	const Validation *validation = state->validation;
	g_autoptr(Build) base = NULL;
	g_autoptr(Build) whole = NULL;

	if (!(base = builds_get_base(state, variant, error)) ||
		!builds_set_tree(state, validation->base->tree, variant, error))
		return false;
	g_free(*base_tree);
	*base_tree = g_strdup(validation->base->git_tree->tree);

	/* Any overhead of the sandbox must fall on both sides. */
	base->confined = true;
	if (!(whole = build_to_measure(state, "the series", state->tree, variant,
								   base, error)))
		return false;
	add_pair(pairs, base, whole, 0);
	return !validation->each ||
		   build_each_patch(state, variant, base, whole, pairs, error);
}

static bool
note_misfits(ValidateState *state, const char *tree, char ***leave_out,
			 GError **error)
{
	BuildVariant variant = {.counters = true, .leave_out = *leave_out};

	if (!builds_set_tree(state, tree, variant, error))
		return false;
	instrument_note_misfits(state->validation->base->git_tree, leave_out);
	return true;
}

/* All the builds get the same hooks: those that fit every one. */
static bool
build_pairs_with_counters(ValidateState *state, GArray *pairs, char **base_tree,
						  GError **error)
{
	const Base *base = state->validation->base;
	g_auto(GStrv) leave_out = g_strdupv(base->options->leave_out);
	json_t *patch;
	size_t i;

	if (!note_misfits(state, base->tree, &leave_out, error))
		return false;
	json_array_foreach(json_object_get(state->findings, "patches"), i, patch)
	{
		if (state->validation->each && json_text_at(patch, "tree") &&
			!note_misfits(state, json_text_at(patch, "tree"), &leave_out,
						  error))
			return false;
	}
	return note_misfits(state, state->tree, &leave_out, error) &&
		   build_pairs(state,
					   (BuildVariant){.counters = true, .leave_out = leave_out},
					   pairs, base_tree, error);
}

/* Leaves no pairs if the series does not build. */
static bool
build_all(ValidateState *state, GArray *pairs, char **base_tree, GError **error)
{
	const Validation *validation = state->validation;

	if (validation->counters && !validation->base->is_instrumented)
	{
		if (build_pairs_with_counters(state, pairs, base_tree, error))
			return true;
		if (!is_unbuildable(*error))
			return false;
		console_note("measuring without lock counters, because pgdyno's own "
					 "patches do not apply to both sides, or do not build");
		g_clear_error(error);
		g_array_set_size(pairs, 0);
	}
	if (build_pairs(state, (BuildVariant){0}, pairs, base_tree, error))
		return true;
	g_array_set_size(pairs, 0);
	return builds_record_failure(state, (BuildVariant){0}, error);
}

static bool
compare_object_code(const ValidateState *state, const Pair *whole,
					const char *base_tree, GError **error)
{
	Coverage *coverage = state->coverage;
	g_autoptr(json_t) files = json_object();
	g_autoptr(json_t) object_code = NULL;

	for (guint i = 0; i < coverage->files->len; i++)
		json_object_at(
			files,
			((const ChangedFile *) coverage->files->pdata[i])->change->path);
	if (!coverage_set_trees(coverage, state->validation->base->git_tree,
							state->tree,
							ARGV(base_tree, whole->builds[1]->tree), error) ||
		!(object_code = object_code_compare(whole->builds, files, error)))
		return false;

	/* An extension is compiled with the headers, which are not compared. */
	if (state->validation->extensions && changes_touch(state->changes, "\\.h$"))
		json_put_flag(object_code, "is_identical", false);
	coverage_set_object_code(coverage, object_code);
	return true;
}

static bool
add_extensions(GArray *pairs, char *const *extensions, GError **error)
{
	for (guint i = 0; i < pairs->len; i++)
		for (int side = 0; side < MAX_SIDES; side++)
		{
			Build **build = &g_array_index(pairs, Pair, i).builds[side];
			g_autoptr(Build) plain = *build;

			/* The reply must not say that the series itself does not build. */
			if (!(*build = extensions_install(plain, extensions, error)))
				return error_recast(error, DYNO_ERROR_UNBUILDABLE,
									DYNO_ERROR_FAILED);
		}
	return true;
}

static GPtrArray *
choose_workloads(ValidateState *state, const Pair *whole, GError **error)
{
	const Validation *validation = state->validation;
	Coverage *coverage = state->coverage;
	g_autoptr(TestSearch) search =
		test_search_new(state, whole->builds[1]->tree);
	const Selection selection = {coverage, whole->builds, validation->settings,
								 validation->margin, search};
	g_autoptr(GPtrArray) runnable =
		probe_workloads(validation->workloads, MAX_SIDES, whole->builds,
						state->findings, error);
	GPtrArray *chosen;

	if (!runnable)
		return NULL;
	if (validation->from_suite)
	{
		if ((chosen = selection_choose(&selection, runnable, error)))
			work_record_add_workloads(json_object_get(state->findings, "work"),
									  chosen, validation->settings);
		return chosen;
	}
	if (coverage->is_identical)
		return g_steal_pointer(&runnable);
	if (!validation->checks_coverage)
		coverage->workloads_unchecked = g_strdup("--no-coverage was given");
	else if (!screen_check(NULL))
		coverage->workloads_unchecked = g_strdup("valgrind is not installed");
	else if (!selection_check(&selection, runnable, error))
		return NULL;
	return g_steal_pointer(&runnable);
}

static bool
add_cells(const Validation *validation, const Pair *pair,
		  const GPtrArray *workloads, GError **error)
{
	GPtrArray *cells = validation->experiment->cells;
	guint first = cells->len;

	for (guint i = 0; i < workloads->len; i++)
		if (!experiment_add_sweep(
				validation->experiment, workloads->pdata[i], MAX_SIDES,
				pair->builds,
				(json_t *[]){validation->settings, validation->settings},
				error))
			return false;
	for (guint i = first; pair->patch > 0 && i < cells->len; i++)
	{
		Cell *cell = cells->pdata[i];
		g_autofree char *label = cell->label;

		cell->label = g_strdup_printf("#%zu: %s", pair->patch, label);
	}
	return true;
}

bool
measuring_define(ValidateState *state, GError **error)
{
	const Validation *validation = state->validation;
	g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
	g_autofree char *base_tree = NULL;
	g_autoptr(GPtrArray) workloads = NULL;
	const Pair *whole;

	g_array_set_clear_func(pairs, pair_clear);
	if (!build_all(state, pairs, &base_tree, error) || pairs->len == 0)
		return !*error;
	whole = &g_array_index(pairs, Pair, 0);
	if (!compare_object_code(state, whole, base_tree, error))
		return false;
	json_put_flag(state->findings, "measures", true);
	if (validation->from_suite && state->coverage->is_identical)
		return true;
	if (!add_extensions(pairs, validation->extensions, error) ||
		!(workloads = choose_workloads(state, whole, error)))
		return false;
	for (guint i = 0; i < pairs->len; i++)
		if (!add_cells(validation, &g_array_index(pairs, Pair, i), workloads,
					   error))
			return false;
	return true;
}
