/*
 * builds.c
 *	  The builds that a validation makes.
 *
 * The base is built in the ordinary way, which shows that it builds and fills
 * ccache.  It is built again in a sandbox, and tested, only if the series has
 * warnings or failures that might be the base's.
 */
#include "validate/builds.h"

#include "common/console.h"
#include "common/json.h"
#include "source/instrument.h"
#include "validate/diagnostics.h"
#include "validate/features.h"
#include "validate/uncompiled.h"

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
	copy->args = strlist_new(NULL);
	features_add_args(state->features, !variant.assertions, copy->args);
	strlist_add(copy->args, (const char *const *) copy->options.configure_args);
	copy->options.configure_args = (char **) strlist_vector(copy->args);
	copy->base.options = &copy->options;
	return &copy->base;
}

bool
builds_set_tree(const ValidateState *state, const char *tree,
				BuildVariant variant, GError **error)
{
	GitTree *git_tree = state->validation->base->git_tree;

	return git_tree_reset(git_tree, tree, error) &&
		   (!variant.counters ||
			instrument_tree(git_tree, variant.leave_out,
							&state->validation->base->options->fetch, error));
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
	return (!state->has_test_build &&
			!changes_touch(state->changes, "^src/test/modules/")) ||
		   compile_directory(build_dirs, "src/test/modules", error);
}

BuildDirs *
builds_compile(ValidateState *state, const char *what, const char *tree,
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

	if (!config || !builds_set_tree(state, tree, variant, error))
		return NULL;
	console_note("building %s %s; the log is %s", what,
				 variant.assertions ? "with assertions" : "for measuring", log);
	if (variant.assertions && state->validation->suites == SUITES_WORLD)
		strlist_add(config->configure_args, ARGV("--enable-tap-tests"));
	return (build_dirs =
				sandboxed_build_new(base->git_tree, base->system, writable_dir,
									log, prefix != NULL, error)) &&
				   compile_tree(config, build_dirs, COMPILE_CLEAN, prefix,
								error) &&
				   ((state->has_test_build && !variant.assertions) ||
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

BuildDirs *
builds_compile_base(ValidateState *state, const char *purpose,
					BuildVariant variant, GError **error)
{
	g_autofree char *what =
		g_strdup_printf("the base, to compare %s,", purpose);
	BuildDirs *build_dirs = builds_compile(
		state, what, state->validation->base->tree, variant, NULL, error);

	mark_as_base_error(variant, error);
	return build_dirs;
}

/*
 * The sandbox may hide something that any build needs, so first check that the
 * base builds there.
 */
bool
builds_record_failure(ValidateState *state, BuildVariant variant,
					  GError **error)
{
	json_t *build = json_object_get(state->findings, "build");
	g_autoptr(GError) problem = NULL;
	g_autoptr(BuildDirs) base = NULL;

	if (!is_unbuildable(*error))
		return false;
	if (!(base = builds_compile_base(state, "errors", variant, &problem)))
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

bool
builds_record_warnings(ValidateState *state, const BuildDirs *build_dirs,
					   BuildVariant variant, BuildDirs **base_dirs,
					   GError **error)
{
	g_autoptr(json_t) all = diagnostics_read(build_dirs->log);
	g_autoptr(json_t) unseen = diagnostics_added(all, state->warnings);
	g_autoptr(json_t) known = NULL;
	g_autoptr(json_t) added = NULL;

	if (json_array_size(unseen) == 0)
		return true;
	json_array_extend(state->warnings, unseen);
	if (!(*base_dirs = builds_compile_base(state, "warnings", variant, error)))
		return false;
	known = diagnostics_read((*base_dirs)->log);
	added = diagnostics_added(unseen, known);
	json_array_extend(
		json_object_get(json_object_get(state->findings, "build"), "warnings"),
		added);
	return true;
}

Build *
builds_get_base(const ValidateState *state, BuildVariant variant,
				GError **error)
{
	bool is_first = variant.assertions || !state->has_test_build;

	for (;;)
	{
		g_auto(BaseWithFeatures) copy = {0};
		Build *base =
			base_build(with_features(state, variant, &copy), variant, error);

		if (base && is_first)
		{
			json_copy_fields(json_object_get(state->findings, "build"),
							 json_object_get(base->facts, "recipe"),
							 ARGV("compiler"));
			json_copy_fields(state->validation->base->facts, base->facts,
							 ARGV("version"));
		}

		/* A library may be there, and be too old or too new for this base. */
		if (base || !is_first || variant.counters || !is_unbuildable(*error) ||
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

bool
builds_record_compiled(const ValidateState *state, const BuildDirs *build_dirs,
					   GError **error)
{
	json_t *build = json_object_get(state->findings, "build");

	if (!uncompiled_find(build_dirs, state->changes, build, error))
		return false;
	coverage_set_compiled(state->coverage,
						  json_object_get(build, "not_compiled"));
	return true;
}
