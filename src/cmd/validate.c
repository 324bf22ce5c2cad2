/*
 * validate.c
 *	  pgdyno validate
 */
#include "validate/validate.h"
#include "cmd/cmd.h"
#include "common/console.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "common/text.h"
#include "patch/choice.h"
#include "patch/unpack.h"
#include "result/document.h"

typedef struct Request
{
	BuildOptions build;
	MeasureOptions measure;
	WorkOptions work;
	char *base;
	char *pick;
	char *tests;
	char *margin;
	char **exposed;
	gboolean list;
	gboolean apply_only;
	gboolean each;
	gboolean no_measure;
	gboolean no_counters;
} Request;

static void
request_clear(Request *request)
{
	build_options_clear(&request->build);
	measure_options_clear(&request->measure);
	work_options_clear(&request->work);
	g_free(request->base);
	g_free(request->pick);
	g_free(request->tests);
	g_free(request->margin);
	g_strfreev(request->exposed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static json_t *
names_of(const GPtrArray *input_files)
{
	json_t *names = json_array();

	for (guint i = 0; i < input_files->len; i++)
		json_append_printf(names, "%s",
						   ((const InputFile *) input_files->pdata[i])->name);
	return names;
}

static json_t *
describe(const GPtrArray *all, guint index)
{
	const Series *series = all->pdata[index];
	g_autofree char *description = series_describe(series);
	g_autofree char *branches = branches_describe(series->branches);
	json_t *facts = json_pack(
		"{s:i, s:o, s:b, s:o, s:o}", "pick", index + 1, "version",
		series->version ? json_integer(series->version) : json_null(),
		"complete", !series->missing && !series->damaged, "names",
		names_of(series->patches), "scripts", names_of(series->scripts));

	json_put_text(facts, "description", description);
	json_put_text(facts, "branches", *branches ? branches : NULL);
	return facts;
}

/*
 * The series may name the base, and the base decides among the versions for
 * several branches.  *base may be set even if there is no choice.
 */
static int
choose(const Request *request, const char *pick, const GPtrArray *all,
	   Base **base, GError **error)
{
	int index = series_choose(all, pick, error);
	const Series *series = index >= 0 ? all->pdata[index] : NULL;

	if (!series || !(*base = base_choose(request->base, series->base_commit,
										 &request->build, error)))
		return -1;
	if (!request->base && series->base_commit && !series->missing &&
		g_str_has_prefix((*base)->git_tree->commit, series->base_commit))
		return index;
	if ((index = series_choose_for(all, pick, &(*base)->branch, error)) >= 0)
		json_put_text((*base)->facts, "wanted",
					  ((const Series *) all->pdata[index])->base_commit);
	return index;
}

/* The base is opened only if it matters, as that may take a download. */
static int
find_default(const Request *request, const GPtrArray *all)
{
	g_autoptr(Base) base = NULL;
	g_autoptr(GError) problem = NULL;
	bool has_branches = false;
	int index;

	for (guint i = 0; i < all->len; i++)
		has_branches |= ((const Series *) all->pdata[i])->branches != 0;
	if (!has_branches || all->len == 1)
		return series_choose(all, NULL, NULL);
	if ((index = choose(request, NULL, all, &base, &problem)) < 0)
		console_warn_error(problem);
	return index;
}

static bool
list_versions(const Request *request, const GPtrArray *all, GError **error)
{
	bool as_json = request->measure.json;
	int newest = all->len == 0 ? series_choose(all, NULL, error)
							   : find_default(request, all);
	g_autoptr(json_t) document = document_new(json_pack("{s:[]}", "versions"));
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);

	for (guint i = 0; i < all->len; i++)
	{
		json_t *facts = describe(all, i);
		g_autofree char *lead =
			g_strdup_printf("%c %u. ", (int) i == newest ? '*' : ' ', i + 1);
		json_t *name;
		size_t j;

		json_object_set_new(facts, "default", json_boolean((int) i == newest));
		json_array_append_new(json_object_get(document, "versions"), facts);
		paragraph(writer, lead, "%s", json_text_at(facts, "description"));
		json_array_foreach(json_object_get(facts, "names"), j, name)
			verbatim(writer, "       ", json_string_value(name));
		json_array_foreach(json_object_get(facts, "scripts"), j, name)
			verbatim(writer, "       script: ", json_string_value(name));
	}
	return all->len > 0 && (as_json ? print_json(document, error)
									: print_text(writer->text->str, error));
}

static json_t *
describe_choice(const GPtrArray *all, guint index, const Base *base)
{
	const Series *series = all->pdata[index];
	json_t *facts = describe(all, index);
	json_t *newer = json_array();
	json_t *alternatives = json_array();
	g_autofree char *warning =
		series_branch_warning(all, series, &base->branch);

	for (guint i = 0; i < all->len; i++)
	{
		const Series *other = all->pdata[i];
		g_autofree char *description = series_describe(other);
		bool is_alternative =
			!other->is_discussion && series_is_alternative(series, other);

		if (is_alternative)
			json_append_printf(alternatives, "%s", description);
		if (i > index && (!is_alternative || other->date > series->date))
			json_append_printf(newer, "%s", description);
	}
	json_object_set_new(facts, "newer", newer);
	json_object_set_new(facts, "alternatives", alternatives);
	json_put_text(facts, "branch_warning", warning);
	console_note(
		"the series is %s%s", json_text_at(facts, "description"),
		all->len > 1
			? "; --list shows the other versions, and --pick chooses one"
			: "");
	if (warning)
	{
		console_warn("the series may be meant for another branch");
		console_hint("%s", warning);
	}
	return facts;
}

/* The command as it was typed, with the base and version made explicit */
static json_t *
repeating_command(char **argv, const Request *request, const Base *base,
				  const GPtrArray *all, int index)
{
	json_t *words =
		json_from_strings(ARGV("pgdyno", "validate", "--base", base->spec));

	if (all->len > 1 && !request->pick)
	{
		json_append_printf(words, "--pick");
		json_append_printf(words, "%d", index + 1);
	}
	for (argv++; *argv; argv++)
		if (streq(*argv, "--base") && argv[1])
			argv++;
		else if (!g_str_has_prefix(*argv, "--base=") && !streq(*argv, "--json"))
			json_append_printf(words, "%s", *argv);
	return words;
}

static bool
validate_and_print(const Validation *validation, bool as_json, GError **error)
{
	g_autoptr(json_t) result = validate_run(validation, error);
	g_autoptr(json_t) document =
		result ? print_result(result, as_json, error) : NULL;

	return document && result_check_outcome(document, error);
}

static bool
validate(char **argv, const Request *request, const GPtrArray *all,
		 GError **error)
{
	g_autoptr(Experiment) experiment = experiment_new("validate");
	g_autoptr(Base) base = NULL;
	Validation validation = {
		.apply_only = request->apply_only,
		.experiment = experiment,
		.where = &request->measure.where,
		.workloads = request->no_measure ? NULL : request->work.workloads,
		.from_suite = request->work.screens,
		.settings = request->measure.settings,
		.extensions = request->build.extensions,
		.budget = request->measure.budget,
		.each = request->each,
		.counters = !request->no_counters,
		.checks_coverage = !request->work.no_coverage};
	int suites = request->tests ? text_choose(request->tests, suites_names,
											  "set of tests", error)
								: SUITES_STANDARD;
	int index;

	if (suites < 0 ||
		!parse_margin(request->margin, &request->work.metric,
					  &validation.margin, error) ||
		!sandbox_expose(request->exposed, error) ||
		(!request->apply_only && !request->no_measure &&
		 !check_host(&request->measure, error)) ||
		(index = choose(request, request->pick, all, &base, error)) < 0)
		return false;
	validation.suites = suites;
	validation.series = all->pdata[index];
	validation.base = base;
	json_object_set_new(experiment->definition, "series",
						describe_choice(all, index, base));
	console_note("the base is %s, because %s", base->spec,
				 json_text_at(base->facts, "reason"));
	json_object_set_new(experiment->definition, "command",
						repeating_command(argv, request, base, all, index));
	work_configure(&request->work, experiment);
	put_time_command(experiment,
					 json_object_get(experiment->definition, "command"));
	return validate_and_print(&validation, request->measure.json, error);
}

bool
cmd_validate(char **argv, GError **error)
{
	g_auto(Request) request = {.work.defaults = work_standard_set,
							   .work.compares = true};
	const GOptionEntry options[] = {
		OPTION("base", FILENAME, &request.base, "SPEC",
			   "Apply the series to git:REV, stock or dyno"),
		OPTION("list", NONE, &request.list, NULL,
			   "Only list the versions in the input"),
		OPTION("pick", FILENAME, &request.pick, "vN|N",
			   "Use this version, or this entry of --list"),
		OPTION("apply-only", NONE, &request.apply_only, NULL,
			   "Only check that the series applies"),
		OPTION("tests", FILENAME, &request.tests, "WHICH",
			   "Tests to run: standard (default), world or none"),
		OPTION("each", NONE, &request.each, NULL,
			   "Also measure each patch separately"),
		OPTION("no-measure", NONE, &request.no_measure, NULL,
			   "Stop after the tests"),
		OPTION("no-counters", NONE, &request.no_counters, NULL,
			   "Measure without pgdyno's lock-counting patches"),
		OPTION("no-coverage", NONE, &request.work.no_coverage, NULL,
			   "Do not check which of the changed lines run"),
		OPTION("margin", FILENAME, &request.margin, "PCT",
			   "Call smaller changes \"same\" (default: 2, or 0.1)"),
		OPTION("expose", FILENAME_ARRAY, &request.exposed, "DIR",
			   "Let the sandbox read this directory (repeatable)"),
		{0}};
	const Syntax syntax = {
		.usage = "validate FILE...",
		.summary = "Applies, builds, tests and benchmarks a patch series, and "
				   "prints a reply for\n"
				   "the mailing list. FILE is a patch, a mail, a mailbox, an "
				   "archive, a\n"
				   "directory, or - for standard input. Validating a patch "
				   "runs its code, in a\n"
				   "sandbox if this machine has one.",
		.example = "pgdyno validate thread.mbox --repo ~/src/postgresql",
		.min_args = 1,
		.max_args = INT_MAX,
		.own_options = options,
		.build = &request.build,
		.measure = &request.measure,
		.work = &request.work};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(GPtrArray) input_files = args ? unpack_input(args, error) : NULL;
	g_autoptr(GPtrArray) all = input_files ? series_group(input_files) : NULL;

	if (!all)
		return false;
	return request.list ? list_versions(&request, all, error)
						: validate(argv, &request, all, error);
}
