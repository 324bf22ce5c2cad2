/*
 * validate.c
 *	  From a series of patches to a stored result.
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

static const Flavour asserting = {.assertions = true};

typedef struct Desk
{
	const Review *review;
	json_t *findings;
	char *tree; /* with the whole series */
	GPtrArray *changes;
	json_t *features; /* the findings own them */
	Scratch *scratch;
	char *logs;
	int sites;
	json_t *warnings; /* of the series' builds so far, whoever caused them */
} Desk;

static void
desk_clear(Desk *desk)
{
	g_clear_pointer(&desk->scratch, scratch_free);
	g_clear_pointer(&desk->changes, g_ptr_array_unref);
	json_decref(desk->warnings);
	g_free(desk->tree);
	g_free(desk->logs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Desk, desk_clear)

/* The base, with configure's arguments for the features of a flavour */
typedef struct FeaturedBase
{
	Base base;
	BuildOptions options;
	GPtrArray *args;
} FeaturedBase;

static void
featured_base_clear(FeaturedBase *featured)
{
	g_clear_pointer(&featured->args, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FeaturedBase, featured_base_clear)

/*
 * What is measured gets only the features that the series needs, so that for
 * most series the base is a plain build, which the cache has already.
 */
static const Base *
with_features(const Desk *desk, Flavour flavour, FeaturedBase *featured)
{
	featured->base = *desk->review->base;
	featured->options = *featured->base.options;
	featured->args =
		args_new(flavour.assertions ? ARGV("--enable-depend") : NULL);
	features_add_args(desk->features, !flavour.assertions, featured->args);
	args_add(featured->args,
			 (const char *const *) featured->options.configure_args);
	featured->options.configure_args = (char **) args_end(featured->args);
	featured->base.options = &featured->options;
	return &featured->base;
}

static bool
is_unbuildable(const GError *error)
{
	return error_is(error, DYNO_ERROR_UNBUILDABLE);
}

static bool
apply(Desk *desk, GError **error)
{
	const Base *base = desk->review->base;
	const GPtrArray *patches = desk->review->series->patches;
	json_t *records = apply_series(base->snapshot, patches, error);
	json_t *notes = json_object_get(desk->findings, "notes");
	g_auto(GStrv) changed =
		records ? snapshot_changes(base->snapshot, base->tree, error) : NULL;
	bool applied = changed && *changed;

	json_object_set_new(desk->findings, "patches", records);
	if (!changed)
		return false;
	for (guint i = 0; i < patches->len; i++)
	{
		const Piece *patch = patches->pdata[i];

		applied &= !streq(json_text_at(json_array_get(records, i), "result"),
						  "failed");
		if (!g_utf8_validate(patch->diff, -1, NULL))
			json_append_printf(
				notes, "%s is not in UTF-8, and was taken byte for byte.",
				patch->name);
	}
	if (g_strv_contains((const char *const *) changed, "configure.ac") &&
		!g_strv_contains((const char *const *) changed, "configure"))
		json_append_printf(
			notes,
			"The series changes configure.ac and not configure, so that change "
			"has no effect on the build. Run autoconf.");
	desk->tree = g_strdup(base->snapshot->tree);
	json_object_set_new(desk->findings, "applied", json_boolean(applied));
	json_put_text(desk->findings, "tree", applied ? desk->tree : NULL);
	return true;
}

static bool
set_snapshot(const Desk *desk, const char *tree, Flavour flavour,
			 GError **error)
{
	Snapshot *snapshot = desk->review->base->snapshot;

	return snapshot_reset(snapshot, tree, error) &&
		   (!flavour.counters || snapshot_instrument(snapshot, error));
}

/* "make world-bin" leaves these out.  Any series can break the modules. */
static bool
compile_tests_and_tools(const Desk *desk, const Site *site, GError **error)
{
	for (const char *const *dir =
			 ARGV("src/interfaces/ecpg/test", "src/interfaces/libpq/test",
				  "src/test/examples", "src/tools/pg_bsd_indent");
		 *dir; dir++)
		if (changes_touch(desk->changes, *dir) &&
			!compile_directory(site, *dir, error))
			return false;
	return compile_directory(site, "src/test/modules", error);
}

/* With a "prefix" to give, it is installed too. */
static Site *
compile(Desk *desk, const char *what, const char *tree, Flavour flavour,
		char **prefix, GError **error)
{
	g_auto(FeaturedBase) featured = {0};
	const Base *base = with_features(desk, flavour, &featured);
	g_autofree char *jail =
		g_strdup_printf("%s/%d", desk->scratch->dir, ++desk->sites);
	g_autofree char *log =
		g_strdup_printf("%s/%d.log", desk->logs, desk->sites);
	g_autoptr(Recipe) recipe = base_recipe(base, flavour, error);
	g_autoptr(Site) site = NULL;

	if (!recipe || !set_snapshot(desk, tree, flavour, error))
		return NULL;
	console_note("building %s %s; the log is %s", what,
				 flavour.assertions ? "with assertions" : "optimised", log);
	if (flavour.assertions && desk->review->suites == SUITES_WORLD)
		args_add(recipe->configure_args, ARGV("--enable-tap-tests"));
	return (site = quarantine_new(base->snapshot, jail, log, prefix != NULL,
								  error)) &&
				   compile_tree(recipe, site, COMPILE_AND_KEEP, prefix,
								error) &&
				   (!flavour.assertions ||
					compile_tests_and_tools(desk, site, error))
			   ? g_steal_pointer(&site)
			   : NULL;
}

/* Its failure must not pass for the series'.  With counters, it may be ours. */
static void
blame_base(Flavour flavour, GError **error)
{
	if (flavour.counters || !is_unbuildable(*error))
		return;
	g_prefix_error(error, "the base itself does not build: ");
	error_recast(error, DYNO_ERROR_UNBUILDABLE, DYNO_ERROR_FAILED);
}

static Site *
compile_base(Desk *desk, const char *purpose, Flavour flavour, GError **error)
{
	g_autofree char *what =
		g_strdup_printf("the base, to compare %s,", purpose);
	Site *site =
		compile(desk, what, desk->review->base->tree, flavour, NULL, error);

	blame_base(flavour, error);
	return site;
}

/*
 * Takes over the error if it is the series' fault, less its hint at the log.
 * A sandbox may hide what the build needs, so the base must build in one.
 */
static bool
record_build_failure(Desk *desk, Flavour flavour, GError **error)
{
	json_t *build = json_object_get(desk->findings, "build");
	g_autoptr(GError) problem = NULL;
	g_autoptr(Site) base = NULL;
	g_autofree char *cause = NULL;

	if (!is_unbuildable(*error))
		return false;
	if (!(base = compile_base(desk, "errors", flavour, &problem)))
	{
		json_append_printf(json_object_get(desk->findings, "notes"),
						   "A build of the series failed, and the base's was "
						   "not finished either.");
		g_clear_error(error);
		g_propagate_error(error, g_steal_pointer(&problem));
		return error_append(
			error, HINT "if the sandbox hides what it needs, add --expose DIR");
	}
	cause = text_capture("(?s)" DETAIL "(.*)" HINT, (*error)->message);
	json_put_text(build, "error", cause ? cause : (*error)->message);
	g_clear_error(error);
	return true;
}

/* Gives the base's own build in *base_site, if it has to make one. */
static bool
record_warnings(Desk *desk, const Site *site, Flavour flavour, Site **base_site,
				GError **error)
{
	g_autoptr(json_t) all = diagnostics_read(site->log);
	g_autoptr(json_t) unseen = diagnostics_added(all, desk->warnings);
	g_autoptr(json_t) known = NULL;
	g_autoptr(json_t) added = NULL;

	if (json_array_size(unseen) == 0)
		return true;
	json_array_extend(desk->warnings, unseen);
	if (!(*base_site = compile_base(desk, "warnings", flavour, error)))
		return false;
	known = diagnostics_read((*base_site)->log);
	added = diagnostics_added(unseen, known);
	json_array_extend(
		json_object_get(json_object_get(desk->findings, "build"), "warnings"),
		added);
	return true;
}

static void
record_unrun_suites(const Desk *desk, const Site *site, json_t *tests)
{
	g_autoptr(GPtrArray) paths = args_new(NULL);

	for (guint i = 0; i < desk->changes->len; i++)
		args_add(paths, ARGV(((const Change *) desk->changes->pdata[i])->path));
	features_add_suites(desk->features, paths);
	suites_find_unrun(tests, site, args_end(paths));
}

static bool
run_tests(Desk *desk, const Site *site, Site **base_site, GError **error)
{
	const Review *review = desk->review;
	json_t *tests = set_snapshot(desk, desk->tree, asserting, error)
						? suites_run(review->suites, site,
									 review->base->snapshot, NULL, error)
						: NULL;
	g_autoptr(json_t) on_base = NULL;

	if (json_object_set_new(desk->findings, "tests", tests) != 0)
		return false;
	record_unrun_suites(desk, site, tests);
	if (json_array_size(json_object_get(tests, "failures")) == 0)
		return true;
	if ((!*base_site &&
		 !(*base_site = compile_base(desk, "failures", asserting, error))) ||
		!set_snapshot(desk, review->base->tree, asserting, error) ||
		!(on_base =
			  suites_run(review->suites, *base_site, review->base->snapshot,
						 json_object_get(tests, "failures"), error)))
		return false;
	return suites_compare(tests, on_base, error) ||
		   error_append(error, HINT "see %s", (*base_site)->log);
}

static Build *
build_base(const Desk *desk, Flavour flavour, GError **error)
{
	for (;;)
	{
		g_auto(FeaturedBase) featured = {0};
		Build *base =
			base_build(with_features(desk, flavour, &featured), flavour, error);

		/* A library may be there, and be too old or too new for this base. */
		if (base || !flavour.assertions || !is_unbuildable(*error) ||
			!features_give_up(desk->features, (*error)->message))
		{
			blame_base(flavour, error);
			return base;
		}
		console_warn("trying the base with fewer optional features, as %s",
					 (*error)->message);
		g_clear_error(error);
	}
}

/* By the base's configure, since both sides must get the same. */
static bool
choose_features(Desk *desk, json_t *build, GError **error)
{
	const Base *base = desk->review->base;
	g_autofree char *blob = g_strconcat(base->tree, ":configure", NULL);
	g_autofree char *configure =
		snapshot_ask(base->snapshot, ARGV("cat-file", "blob", blob), error);

	if (!configure ||
		!(desk->changes = changes_read(base->snapshot, base->tree, error)))
		return false;
	desk->features = features_choose(configure, base->options->configure_args,
									 desk->changes);
	json_object_set_new(build, "features", desk->features);
	return true;
}

static bool
build_and_test(Desk *desk, GError **error)
{
	json_t *build = json_pack("{s:n, s:[]}", "error", "warnings");
	g_autoptr(Build) base = NULL;
	g_autoptr(Site) site = NULL;
	g_autoptr(Site) base_site = NULL;
	bool is_tested;

	json_object_set_new(desk->findings, "build", build);
	if (!choose_features(desk, build, error) ||
		!(base = build_base(desk, asserting, error)))
		return false;
	json_copy_fields(build, json_object_get(base->facts, "recipe"),
					 ARGV("compiler"));
	json_copy_fields(desk->review->base->facts, base->facts, ARGV("version"));
	if (!(site =
			  compile(desk, "the series", desk->tree, asserting, NULL, error)))
		return record_build_failure(desk, asserting, error);
	if (!record_warnings(desk, site, asserting, &base_site, error))
		return false;
	is_tested = desk->review->suites == SUITES_NONE ||
				run_tests(desk, site, &base_site, error);

	/* Last, as it edits the tree; and even so, as a failed review is stored. */
	return uncompiled_find(site, desk->changes, build,
						   is_tested ? error : NULL) &&
		   is_tested;
}

static Build *
build_to_measure(Desk *desk, const char *what, const char *tree,
				 Flavour flavour, Build *base, GError **error)
{
	g_autofree char *prefix = NULL;
	g_autoptr(Site) site = compile(desk, what, tree, flavour, &prefix, error);
	g_autoptr(Site) base_site = NULL;
	Build *build;

	if (!site || (streq(tree, desk->tree) &&
				  !record_warnings(desk, site, flavour, &base_site, error)))
		return NULL;
	build = build_open_confined(what, prefix, base, error);
	error_recast(error, DYNO_ERROR_USAGE, DYNO_ERROR_UNBUILDABLE);
	return build;
}

/* "number" is that of the one patch between them, or 0. */
static bool
add_cells(const Desk *desk, Build *a, Build *b, size_t number, GError **error)
{
	const Review *review = desk->review;
	guint first = review->plan->cells->len;

	for (guint i = 0; i < review->workloads->len; i++)
		if (!plan_add_sweep(review->plan, review->workloads->pdata[i],
							MAX_SIDES, (Build *[]){a, b},
							(json_t *[]){review->settings, review->settings},
							error))
			return false;
	for (guint i = first; number > 0 && i < review->plan->cells->len; i++)
	{
		Cell *cell = review->plan->cells->pdata[i];
		g_autofree char *label = cell->label;

		cell->label = g_strdup_printf("#%zu: %s", number, label);
	}
	return true;
}

/* A patch that does not build by itself is measured with the next that does. */
static bool
plan_each(Desk *desk, Flavour flavour, Build *base, Build *whole,
		  GError **error)
{
	g_autoptr(Build) before = build_ref(base);
	json_t *patch;
	size_t i;

	json_array_foreach(json_object_get(desk->findings, "patches"), i, patch)
	{
		const char *tree = json_text_at(patch, "tree");
		g_autofree char *what = g_strdup_printf("the series up to #%zu", i + 1);
		g_autoptr(Build) after = NULL;
		g_autoptr(GError) misfit = NULL;

		if (!streq(json_text_at(patch, "result"), "applied"))
			continue;
		after = streq(tree, desk->tree)
					? build_ref(whole)
					: build_to_measure(desk, what, tree, flavour, base, error);

		/* If it is our patches that do not fit, all is planned without them. */
		if (!after && (!is_unbuildable(*error) ||
					   !set_snapshot(desk, tree, flavour, &misfit)))
			return false;
		if (!after)
		{
			g_clear_error(error);
			json_append_printf(json_object_get(desk->findings, "notes"),
							   "The series up to #%zu does not build, so that "
							   "patch is measured with the next.",
							   i + 1);
			continue;
		}
		if ((before != base || after != whole) &&
			!add_cells(desk, before, after, i + 1, error))
			return false;
		build_unref(before);
		before = g_steal_pointer(&after);
	}
	return true;
}

static bool
plan_cells(Desk *desk, Flavour flavour, GError **error)
{
	const Review *review = desk->review;
	g_autoptr(Build) base = NULL;
	g_autoptr(Build) whole = NULL;

	/* Before a base is built for nothing */
	if (!set_snapshot(desk, desk->tree, flavour, error) ||
		!(base = build_base(desk, flavour, error)))
		return false;

	/* Whatever a sandbox costs, it must cost both sides. */
	base->confined = true;
	return (whole = build_to_measure(desk, "the series", desk->tree, flavour,
									 base, error)) &&
		   add_cells(desk, base, whole, 0, error) &&
		   (!review->each || plan_each(desk, flavour, base, whole, error));
}

static bool
plan_measuring(Desk *desk, GError **error)
{
	const Review *review = desk->review;

	if (review->counters && !review->base->is_instrumented)
	{
		if (plan_cells(desk, (Flavour){.counters = true}, error))
			return true;
		if (!is_unbuildable(*error))
			return false;
		console_note(
			"our patches do not fit both sides, so there are no lock counters");
		g_clear_error(error);
		g_ptr_array_set_size(review->plan->cells, 0);
	}
	if (plan_cells(desk, (Flavour){0}, error))
		return true;
	g_ptr_array_set_size(review->plan->cells, 0);
	return record_build_failure(desk, (Flavour){0}, error);
}

static bool
run_the_code(Desk *desk, GError **error)
{
	g_autofree char *id = store_new_id();
	g_autofree char *logs = path_join("logs", id);
	const char *problem = sandbox_problem();

	if (problem)
		console_warn("a patch is code, and this runs it with NO SANDBOX, since "
					 "%s. It can use "
					 "the network, and the files of %s",
					 problem,
					 geteuid() == 0 ? "the servers' user" : "your account");
	else
		console_note(
			"a patch is code, and this runs it: in a sandbox, with no network");
	json_object_set_new(desk->findings, "sandboxed", json_boolean(!problem));
	if (!interrupt_check(error) || !(desk->logs = home_dir(logs, error)))
		return false;
	json_put_text(desk->findings, "logs", desk->logs);
	return build_and_test(desk, error);
}

json_t *
review_run(const Review *review, GError **error)
{
	Plan *plan = review->plan;
	g_auto(Desk) desk = {.review = review,
						 .findings = plan->definition,
						 .warnings = json_array()};
	g_autoptr(Store) store = store_open(error);

	json_object_update_new(desk.findings,
						   json_pack("{s:O, s:[], s:{s:s}}", "base",
									 review->base->facts, "notes", "tests",
									 "run", "none"));
	if (!store || !(desk.scratch = scratch_new(error)) || !apply(&desk, error))
		return NULL;

	/* Whatever fails later, what may be hours of tests is stored. */
	if (!review->apply_only &&
		json_is_true(json_object_get(desk.findings, "applied")) &&
		!run_the_code(&desk, error) &&
		!json_object_get(json_object_get(desk.findings, "tests"), "suites"))
		return NULL;
	if (!*error && review->workloads &&
		json_is_null(
			json_object_get(json_object_get(desk.findings, "build"), "error")))
		plan_measuring(&desk, error);
	if (*error || plan->cells->len == 0)
		return store_unmeasured(store, plan->kind,
								machine_describe(desk.scratch->dir),
								desk.findings, error);
	comparison_plan(plan, review->margin, review->budget);
	return venue_run(review->venue, plan, error);
}
