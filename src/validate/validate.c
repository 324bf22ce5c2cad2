/*
 * validate.c
 *	  Applying, building, testing and measuring a series of patches.
 */
#include "validate/validate.h"

#include "analysis/comparison.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "source/apply.h"
#include "store/machine.h"
#include "store/store.h"
#include "validate/build_files.h"
#include "validate/features.h"
#include "validate/gcov.h"
#include "validate/measuring.h"

/* For timing the workloads that were chosen from the suite, per pair of builds
 */
#define DEFAULT_BUDGET 90.0

static const BuildVariant with_assertions = {.assertions = true};

static void
state_clear(ValidateState *state)
{
	g_clear_pointer(&state->scratch, scratch_free);
	g_clear_pointer(&state->coverage, coverage_free);
	g_clear_pointer(&state->changes, g_ptr_array_unref);
	json_decref(state->warnings);
	g_free(state->tree);
	g_free(state->logs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ValidateState, state_clear)

static bool
apply(ValidateState *state, GError **error)
{
	const Base *base = state->validation->base;
	const GPtrArray *patches = state->validation->series->patches;
	json_t *records = apply_series(base->git_tree, patches, error);
	json_t *notes = json_object_get(state->findings, "notes");
	g_auto(GStrv) changed =
		records ? git_tree_changes(base->git_tree, base->tree, error) : NULL;
	bool applied = changed && *changed;

	json_object_set_new(state->findings, "patches", records);
	if (!changed)
		return false;
	for (guint i = 0; i < patches->len; i++)
	{
		const InputFile *patch = patches->pdata[i];

		applied &= !streq(json_text_at(json_array_get(records, i), "result"),
						  "failed");
		if (!g_utf8_validate(patch->diff, -1, NULL))
			json_append_printf(
				notes,
				"%s is not in UTF-8, and was applied without conversion.",
				patch->name);
	}
	if (g_strv_contains((const char *const *) changed, "configure.ac") &&
		!g_strv_contains((const char *const *) changed, "configure"))
		json_append_printf(
			notes,
			"The series changes configure.ac and not configure, so that change "
			"has no effect on the build. Run autoconf.");
	state->tree = g_strdup(base->git_tree->tree);
	json_object_set_new(state->findings, "applied", json_boolean(applied));
	json_put_text(state->findings, "tree", applied ? state->tree : NULL);
	return !applied ||
		   build_files_check(base->git_tree, base->tree, notes, error);
}

static void
record_unrun_suites(const ValidateState *state, const BuildDirs *build_dirs,
					json_t *tests)
{
	g_autoptr(GPtrArray) paths = strlist_new(NULL);

	for (guint i = 0; i < state->changes->len; i++)
		strlist_add(paths,
					ARGV(((const Change *) state->changes->pdata[i])->path));
	features_add_suites(state->features, paths);
	suites_find_unrun(tests, build_dirs, strlist_vector(paths));
}

/* A server that crashes does not write its counts. */
static json_t *
run_suites_with_gcov(const ValidateState *state, const BuildDirs *build_dirs,
					 GError **error)
{
	const Validation *validation = state->validation;
	Coverage *coverage = state->coverage;
	g_autoptr(BuildConfig) config =
		base_build_config(validation->base, with_assertions, error);
	g_autoptr(json_t) objects = NULL;
	g_autoptr(json_t) tests = NULL;

	if (!validation->checks_coverage)
		coverage->tests_unchecked = g_strdup("--no-coverage was given");
	if (!config ||
		(validation->checks_coverage &&
		 !(objects =
			   gcov_instrument(build_dirs, state->changes, coverage, error))) ||
		!builds_set_tree(state, state->tree, with_assertions, error) ||
		!(tests = suites_run(validation->suites, build_dirs,
							 validation->base->git_tree, NULL, error)))
		return NULL;
	if (!coverage->tests_unchecked &&
		json_array_size(json_object_get(tests, "crash")) > 0)
		coverage->tests_unchecked = g_strdup("the server crashed");
	return gcov_read(build_dirs, config->cc, objects, coverage, error)
			   ? g_steal_pointer(&tests)
			   : NULL;
}

static bool
run_tests(ValidateState *state, const BuildDirs *build_dirs,
		  BuildDirs **base_dirs, GError **error)
{
	const Validation *validation = state->validation;
	json_t *tests = run_suites_with_gcov(state, build_dirs, error);
	g_autoptr(json_t) on_base = NULL;

	if (json_object_set_new(state->findings, "tests", tests) != 0)
		return false;
	record_unrun_suites(state, build_dirs, tests);
	if (json_array_size(json_object_get(tests, "failures")) == 0)
		return true;
	if ((!*base_dirs && !(*base_dirs = builds_compile_base(
							  state, "failures", with_assertions, error))) ||
		!builds_set_tree(state, validation->base->tree, with_assertions,
						 error) ||
		!(on_base = suites_run(validation->suites, *base_dirs,
							   validation->base->git_tree,
							   json_object_get(tests, "failures"), error)))
		return false;
	return suites_compare(tests, on_base, error) ||
		   error_hint(error, "see %s", (*base_dirs)->log);
}

/* The features are the base's, since both sides need the same ones. */
static bool
read_changes(ValidateState *state, GError **error)
{
	const Base *base = state->validation->base;
	g_autofree char *options = git_tree_read(
		base->git_tree, base->tree,
		base->system == BUILD_MESON ? "meson_options.txt" : "configure", error);

	if (!options ||
		!(state->changes = changes_read(base->git_tree, base->tree, error)) ||
		!(state->coverage =
			  coverage_new(base->git_tree, base->tree, state->changes, error)))
		return false;
	state->features =
		features_choose(base->system, options, base->options->configure_args,
						state->changes, state->has_test_build);
	json_object_set_new(
		state->findings, "build",
		json_pack("{s:n, s:[], s:s, s:b, s:o}", "error", "warnings",
				  "build_system", build_system_names[base->system],
				  "assertions",
				  state->has_test_build || base->options->assertions,
				  "features", state->features));
	return true;
}

static bool
build_and_test(ValidateState *state, GError **error)
{
	g_autoptr(Build) base = builds_get_base(state, with_assertions, error);
	g_autoptr(BuildDirs) build_dirs = NULL;
	g_autoptr(BuildDirs) base_dirs = NULL;
	bool is_tested;

	if (!base)
		return false;
	if (!(build_dirs = builds_compile(state, "the series", state->tree,
									  with_assertions, NULL, error)))
		return builds_record_failure(state, with_assertions, error);
	if (!builds_record_warnings(state, build_dirs, with_assertions, &base_dirs,
								error))
		return false;
	is_tested = state->validation->suites == SUITES_NONE ||
				run_tests(state, build_dirs, &base_dirs, error);

	/* This is done even after an error, because a failed validation is stored
	 * too. */
	return builds_record_compiled(state, build_dirs,
								  is_tested ? error : NULL) &&
		   is_tested;
}

static bool
announce_and_build(ValidateState *state, GError **error)
{
	g_autofree char *id = store_new_id();
	g_autofree char *logs = path_join("logs", id);

	json_object_set_new(state->findings, "sandboxed",
						json_boolean(sandbox_kind() == SANDBOX_BUBBLEWRAP));
	json_put_text(state->findings, "sandbox", sandbox_names[sandbox_kind()]);
	if (!sandbox_announce(error) || !interrupt_check(error) ||
		!(state->logs = home_dir(logs, error)))
		return false;
	json_put_text(state->findings, "logs", state->logs);
	return read_changes(state, error) &&
		   (!state->has_test_build || build_and_test(state, error));
}

static json_t *
store_or_measure(const ValidateState *state, Store *store, GError **error)
{
	const Validation *validation = state->validation;
	Experiment *experiment = validation->experiment;
	json_t *findings = state->findings;

	if (json_object_get(json_object_get(findings, "build"), "compiled"))
		json_object_set_new(
			findings, "coverage",
			coverage_describe(
				state->coverage,
				json_object_get(json_object_get(findings, "tests"), "suites")));
	json_put_flag(findings, "from_suite", validation->from_suite);
	if (*error || experiment->cells->len == 0)
	{
		json_put_number(findings, "margin", validation->margin);
		return store_unmeasured(store, experiment->kind,
								machine_describe(state->scratch->dir), findings,
								error);
	}
	json_put_flag(findings, "each", validation->each);
	if (validation->from_suite)
		comparison_configure_brief(
			experiment, validation->margin, validation->budget,
			DEFAULT_BUDGET *
				(validation->each ? 1 + validation->series->patches->len : 1));
	else
		comparison_configure(experiment, validation->margin,
							 validation->budget);
	return host_options_run(validation->where, experiment, error);
}

json_t *
validate_run(const Validation *validation, GError **error)
{
	g_auto(ValidateState) state = {
		.validation = validation,
		.findings = validation->experiment->definition,
		.warnings = json_array(),
		.has_test_build =
			validation->suites != SUITES_NONE || !validation->workloads};
	g_autoptr(Store) store = store_open(error);

	json_object_update_new(state.findings,
						   json_pack("{s:O, s:[], s:{s:s}}", "base",
									 validation->base->facts, "notes", "tests",
									 "run", "none"));
	if (!store || !(state.scratch = scratch_new(error)) ||
		!apply(&state, error))
		return NULL;
	if (!validation->apply_only && json_flag_at(state.findings, "applied") &&
		announce_and_build(&state, error) && validation->workloads &&
		!json_text_at(json_object_get(state.findings, "build"), "error"))
		measuring_define(&state, error);

	/* Test results can take hours, so they are stored even after an error. */
	if (*error &&
		!json_object_get(json_object_get(state.findings, "tests"), "suites") &&
		!json_object_get(json_object_get(state.findings, "build"), "compiled"))
		return NULL;
	return store_or_measure(&state, store, error);
}
