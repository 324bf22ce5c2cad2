/*
 * validate.c
 *	  Applying, building, testing and measuring a series of patches.
 *
 * The base is built in the ordinary way, which shows that it builds and fills
 * ccache.  It is built again in a sandbox, and tested, only if the series has
 * warnings or failures that might be the base's.
 */
#include "validate/validate.h"

#include "analysis/comparison.h"
#include "build/sandboxed.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "common/text.h"
#include "source/apply.h"
#include "store/machine.h"
#include "store/store.h"
#include "validate/diagnostics.h"
#include "validate/features.h"
#include "validate/uncompiled.h"

static const BuildVariant with_assertions = {.assertions = true};

typedef struct ValidateState
{
	const Validation *validation;
	json_t *findings;
	char *tree; /* with the whole series */
	GPtrArray *changes;
	json_t *features; /* owned by "findings" */
	Scratch *scratch;
	char *logs;
	int build_count;
	json_t *warnings; /* all that the series' builds have printed so far */
} ValidateState;

static void
state_clear(ValidateState *state)
{
	g_clear_pointer(&state->scratch, scratch_free);
	g_clear_pointer(&state->changes, g_ptr_array_unref);
	json_decref(state->warnings);
	g_free(state->tree);
	g_free(state->logs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ValidateState, state_clear)

/* The base, with configure's arguments for the features of a variant */
typedef struct BaseWithFeatures
{
	Base base;
	BuildOptions options;
	GPtrArray *args;
} BaseWithFeatures;

static void
base_with_features_clear(BaseWithFeatures *copy)
{
	g_clear_pointer(&copy->args, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BaseWithFeatures, base_with_features_clear)

/*
 * The builds that are measured get only the features that the series needs.
 * For most series the base is then a default build, which is already cached.
 */
static const Base *
with_features(const ValidateState *state, BuildVariant variant,
			  BaseWithFeatures *copy)
{
	copy->base = *state->validation->base;
	copy->options = *copy->base.options;
	copy->args =
		strlist_new(variant.assertions ? ARGV("--enable-depend") : NULL);
	features_add_args(state->features, !variant.assertions, copy->args);
	strlist_add(copy->args, (const char *const *) copy->options.configure_args);
	copy->options.configure_args = (char **) strlist_vector(copy->args);
	copy->base.options = &copy->options;
	return &copy->base;
}

static bool
is_unbuildable(const GError *error)
{
	return error_is(error, DYNO_ERROR_UNBUILDABLE);
}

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
	return true;
}

static bool
set_git_tree(const ValidateState *state, const char *tree, BuildVariant variant,
			 GError **error)
{
	GitTree *git_tree = state->validation->base->git_tree;

	return git_tree_reset(git_tree, tree, error) &&
		   (!variant.counters || git_tree_instrument(git_tree, error));
}

/* "make world-bin" leaves these out.  Any series can break the modules. */
static bool
compile_tests_and_tools(const ValidateState *state, const BuildDirs *build_dirs,
						GError **error)
{
	for (const char *const *dir =
			 ARGV("src/interfaces/ecpg/test", "src/interfaces/libpq/test",
				  "src/test/examples", "src/tools/pg_bsd_indent");
		 *dir; dir++)
		if (changes_touch(state->changes, *dir) &&
			!compile_directory(build_dirs, *dir, error))
			return false;
	return compile_directory(build_dirs, "src/test/modules", error);
}

/* Builds "tree" in the sandbox.  If "prefix" is not NULL, also installs it. */
static BuildDirs *
compile(ValidateState *state, const char *what, const char *tree,
		BuildVariant variant, char **prefix, GError **error)
{
	g_auto(BaseWithFeatures) copy = {0};
	const Base *base = with_features(state, variant, &copy);
	g_autofree char *writable_dir =
		g_strdup_printf("%s/%d", state->scratch->dir, ++state->build_count);
	g_autofree char *log =
		g_strdup_printf("%s/%d.log", state->logs, state->build_count);
	g_autoptr(BuildConfig) config = base_build_config(base, variant, error);
	g_autoptr(BuildDirs) build_dirs = NULL;

	if (!config || !set_git_tree(state, tree, variant, error))
		return NULL;
	console_note("building %s %s; the log is %s", what,
				 variant.assertions ? "with assertions" : "for measuring", log);
	if (variant.assertions && state->validation->suites == SUITES_WORLD)
		strlist_add(config->configure_args, ARGV("--enable-tap-tests"));
	return (build_dirs = sandboxed_build_new(base->git_tree, writable_dir, log,
											 prefix != NULL, error)) &&
				   compile_tree(config, build_dirs, COMPILE_AND_KEEP, prefix,
								error) &&
				   (!variant.assertions ||
					compile_tests_and_tools(state, build_dirs, error))
			   ? g_steal_pointer(&build_dirs)
			   : NULL;
}

/*
 * A base that does not build must not be reported as the series' fault.  If
 * our patches were added, the caller tries again without them.
 */
static void
mark_as_base_error(BuildVariant variant, GError **error)
{
	if (variant.counters || !is_unbuildable(*error))
		return;
	g_prefix_error(error, "the base itself does not build: ");
	error_recast(error, DYNO_ERROR_UNBUILDABLE, DYNO_ERROR_FAILED);
}

static BuildDirs *
compile_base(ValidateState *state, const char *purpose, BuildVariant variant,
			 GError **error)
{
	g_autofree char *what =
		g_strdup_printf("the base, to compare %s,", purpose);
	BuildDirs *build_dirs = compile(state, what, state->validation->base->tree,
									variant, NULL, error);

	mark_as_base_error(variant, error);
	return build_dirs;
}

/*
 * If the series is to blame for the error, moves it into the findings.  The
 * sandbox may hide something that any build needs, so first check that the
 * base builds there.
 */
static bool
record_build_failure(ValidateState *state, BuildVariant variant, GError **error)
{
	json_t *build = json_object_get(state->findings, "build");
	g_autoptr(GError) problem = NULL;
	g_autoptr(BuildDirs) base = NULL;

	if (!is_unbuildable(*error))
		return false;
	if (!(base = compile_base(state, "errors", variant, &problem)))
	{
		json_append_printf(json_object_get(state->findings, "notes"),
						   "The series failed to build, but the base could not "
						   "be built either, so the cause is unknown.");
		g_clear_error(error);
		g_propagate_error(error, g_steal_pointer(&problem));
		return error_hint(error, "if the build needs a directory that the "
								 "sandbox hides, add --expose DIR");
	}
	json_put_text(build, "error", error_cause(*error));
	g_clear_error(error);
	return true;
}

/* Sets *base_dirs if the base had to be built to compare the warnings. */
static bool
record_warnings(ValidateState *state, const BuildDirs *build_dirs,
				BuildVariant variant, BuildDirs **base_dirs, GError **error)
{
	g_autoptr(json_t) all = diagnostics_read(build_dirs->log);
	g_autoptr(json_t) unseen = diagnostics_added(all, state->warnings);
	g_autoptr(json_t) known = NULL;
	g_autoptr(json_t) added = NULL;

	if (json_array_size(unseen) == 0)
		return true;
	json_array_extend(state->warnings, unseen);
	if (!(*base_dirs = compile_base(state, "warnings", variant, error)))
		return false;
	known = diagnostics_read((*base_dirs)->log);
	added = diagnostics_added(unseen, known);
	json_array_extend(
		json_object_get(json_object_get(state->findings, "build"), "warnings"),
		added);
	return true;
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

static bool
run_tests(ValidateState *state, const BuildDirs *build_dirs,
		  BuildDirs **base_dirs, GError **error)
{
	const Validation *validation = state->validation;
	json_t *tests = set_git_tree(state, state->tree, with_assertions, error)
						? suites_run(validation->suites, build_dirs,
									 validation->base->git_tree, NULL, error)
						: NULL;
	g_autoptr(json_t) on_base = NULL;

	if (json_object_set_new(state->findings, "tests", tests) != 0)
		return false;
	record_unrun_suites(state, build_dirs, tests);
	if (json_array_size(json_object_get(tests, "failures")) == 0)
		return true;
	if ((!*base_dirs && !(*base_dirs = compile_base(state, "failures",
													with_assertions, error))) ||
		!set_git_tree(state, validation->base->tree, with_assertions, error) ||
		!(on_base = suites_run(validation->suites, *base_dirs,
							   validation->base->git_tree,
							   json_object_get(tests, "failures"), error)))
		return false;
	return suites_compare(tests, on_base, error) ||
		   error_hint(error, "see %s", (*base_dirs)->log);
}

static Build *
build_base(const ValidateState *state, BuildVariant variant, GError **error)
{
	for (;;)
	{
		g_auto(BaseWithFeatures) copy = {0};
		Build *base =
			base_build(with_features(state, variant, &copy), variant, error);

		/* A library may be there, and be too old or too new for this base. */
		if (base || !variant.assertions || !is_unbuildable(*error) ||
			!features_turn_off(state->features, error_cause(*error)))
		{
			mark_as_base_error(variant, error);
			return base;
		}
		g_prefix_error(
			error,
			"trying the base again with fewer optional features, because ");
		console_warn_error(*error);
		g_clear_error(error);
	}
}

/* Uses the base's configure script, since both sides need the same options. */
static bool
choose_features(ValidateState *state, json_t *build, GError **error)
{
	const Base *base = state->validation->base;
	g_autofree char *blob = g_strconcat(base->tree, ":configure", NULL);
	g_autofree char *configure =
		git_tree_ask(base->git_tree, ARGV("cat-file", "blob", blob), error);

	if (!configure ||
		!(state->changes = changes_read(base->git_tree, base->tree, error)))
		return false;
	state->features = features_choose(configure, base->options->configure_args,
									  state->changes);
	json_object_set_new(build, "features", state->features);
	return true;
}

static bool
build_and_test(ValidateState *state, GError **error)
{
	json_t *build = json_pack("{s:n, s:[]}", "error", "warnings");
	g_autoptr(Build) base = NULL;
	g_autoptr(BuildDirs) build_dirs = NULL;
	g_autoptr(BuildDirs) base_dirs = NULL;
	bool is_tested;

	json_object_set_new(state->findings, "build", build);
	if (!choose_features(state, build, error) ||
		!(base = build_base(state, with_assertions, error)))
		return false;
	json_copy_fields(build, json_object_get(base->facts, "recipe"),
					 ARGV("compiler"));
	json_copy_fields(state->validation->base->facts, base->facts,
					 ARGV("version"));
	if (!(build_dirs = compile(state, "the series", state->tree,
							   with_assertions, NULL, error)))
		return record_build_failure(state, with_assertions, error);
	if (!record_warnings(state, build_dirs, with_assertions, &base_dirs, error))
		return false;
	is_tested = state->validation->suites == SUITES_NONE ||
				run_tests(state, build_dirs, &base_dirs, error);

	/*
	 * This comes last because it edits the tree.  It is done even after an
	 * error, because a failed validation is stored too.
	 */
	return uncompiled_find(build_dirs, state->changes, build,
						   is_tested ? error : NULL) &&
		   is_tested;
}

static Build *
build_to_measure(ValidateState *state, const char *what, const char *tree,
				 BuildVariant variant, Build *base, GError **error)
{
	g_autofree char *prefix = NULL;
	g_autoptr(BuildDirs) build_dirs =
		compile(state, what, tree, variant, &prefix, error);
	g_autoptr(BuildDirs) base_dirs = NULL;
	Build *build;

	if (!build_dirs ||
		(streq(tree, state->tree) &&
		 !record_warnings(state, build_dirs, variant, &base_dirs, error)))
		return NULL;
	if ((build = build_open_confined(what, prefix, base, error)))
		build_set_source(build, state->validation->base->git_tree);
	error_recast(error, DYNO_ERROR_USAGE, DYNO_ERROR_UNBUILDABLE);
	return build;
}

/* "number" is the patch by which the builds differ, or 0 for the series. */
static bool
add_cells(const ValidateState *state, Build *a, Build *b, size_t number,
		  GError **error)
{
	const Validation *validation = state->validation;
	guint first = validation->experiment->cells->len;

	for (guint i = 0; i < validation->workloads->len; i++)
		if (!experiment_add_sweep(
				validation->experiment, validation->workloads->pdata[i],
				MAX_SIDES, (Build *[]){a, b},
				(json_t *[]){validation->settings, validation->settings},
				error))
			return false;
	for (guint i = first; number > 0 && i < validation->experiment->cells->len;
		 i++)
	{
		Cell *cell = validation->experiment->cells->pdata[i];
		g_autofree char *label = cell->label;

		cell->label = g_strdup_printf("#%zu: %s", number, label);
	}
	return true;
}

/* A patch that does not build by itself is measured with the next that does. */
static bool
add_cell_for_each(ValidateState *state, BuildVariant variant, Build *base,
				  Build *whole, GError **error)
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
					   !set_git_tree(state, tree, variant, &apply_error)))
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
		if ((before != base || after != whole) &&
			!add_cells(state, before, after, i + 1, error))
			return false;
		build_unref(before);
		before = g_steal_pointer(&after);
	}
	return true;
}

static bool
define_cells(ValidateState *state, BuildVariant variant, GError **error)
{
	const Validation *validation = state->validation;
	g_autoptr(Build) base = NULL;
	g_autoptr(Build) whole = NULL;

	/* Check that our patches apply to the series before building the base. */
	if (!set_git_tree(state, state->tree, variant, error) ||
		!(base = build_base(state, variant, error)))
		return false;

	/* Any overhead of the sandbox must fall on both sides. */
	base->confined = true;
	return (whole = build_to_measure(state, "the series", state->tree, variant,
									 base, error)) &&
		   add_cells(state, base, whole, 0, error) &&
		   (!validation->each ||
			add_cell_for_each(state, variant, base, whole, error));
}

static bool
add_measuring(ValidateState *state, GError **error)
{
	const Validation *validation = state->validation;

	if (validation->counters && !validation->base->is_instrumented)
	{
		if (define_cells(state, (BuildVariant){.counters = true}, error))
			return true;
		if (!is_unbuildable(*error))
			return false;
		console_note("measuring without lock counters, because pgdyno's own "
					 "patches do not apply to both sides, or do not build");
		g_clear_error(error);
		g_ptr_array_set_size(validation->experiment->cells, 0);
	}
	if (define_cells(state, (BuildVariant){0}, error))
		return true;
	g_ptr_array_set_size(validation->experiment->cells, 0);
	return record_build_failure(state, (BuildVariant){0}, error);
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
	return build_and_test(state, error);
}

json_t *
validate_run(const Validation *validation, GError **error)
{
	Experiment *experiment = validation->experiment;
	g_auto(ValidateState) state = {.validation = validation,
								   .findings = experiment->definition,
								   .warnings = json_array()};
	g_autoptr(Store) store = store_open(error);

	json_object_update_new(state.findings,
						   json_pack("{s:O, s:[], s:{s:s}}", "base",
									 validation->base->facts, "notes", "tests",
									 "run", "none"));
	if (!store || !(state.scratch = scratch_new(error)) ||
		!apply(&state, error))
		return NULL;

	/* Test results can take hours, so they are stored even after an error. */
	if (!validation->apply_only &&
		json_is_true(json_object_get(state.findings, "applied")) &&
		!announce_and_build(&state, error) &&
		!json_object_get(json_object_get(state.findings, "tests"), "suites"))
		return NULL;
	if (!*error && validation->workloads &&
		json_is_null(
			json_object_get(json_object_get(state.findings, "build"), "error")))
		add_measuring(&state, error);
	if (*error || experiment->cells->len == 0)
		return store_unmeasured(store, experiment->kind,
								machine_describe(state.scratch->dir),
								state.findings, error);
	json_object_set_new(state.findings, "each", json_boolean(validation->each));
	comparison_configure(experiment, validation->margin, validation->budget);
	return host_options_run(validation->where, experiment, error);
}
