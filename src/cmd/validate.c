/*
 * validate.c
 *	  pgdyno validate
 */
#include "cmd/cmd.h"
#include "common/console.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "common/text.h"
#include "patch/intake.h"
#include "review/review.h"
#include "verdict/document.h"

static const char *const standard_set[] = {"select-only", "tpcb-like",
										   "analytic", NULL};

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
names_of(const GPtrArray *pieces)
{
	json_t *names = json_array();

	for (guint i = 0; i < pieces->len; i++)
		json_append_printf(names, "%s",
						   ((const Piece *) pieces->pdata[i])->name);
	return names;
}

static json_t *
describe(const GPtrArray *all, guint index)
{
	const Series *series = all->pdata[index];
	g_autofree char *description = series_describe(series);
	json_t *facts = json_pack(
		"{s:i, s:o, s:b, s:o, s:o}", "pick", index + 1, "version",
		series->version ? json_integer(series->version) : json_null(),
		"complete", !series->missing && !series->damaged, "names",
		names_of(series->patches), "scripts", names_of(series->scripts));

	json_put_text(facts, "description", description);
	return facts;
}

static bool
list_versions(const GPtrArray *all, bool as_json, GError **error)
{
	int newest = series_choose(all, NULL, all->len == 0 ? error : NULL);
	g_autoptr(json_t) document = document_new(json_pack("{s:[]}", "versions"));
	g_autoptr(Page) page = page_new(MEDIUM_STDOUT);

	for (guint i = 0; i < all->len; i++)
	{
		json_t *facts = describe(all, i);
		g_autofree char *lead =
			g_strdup_printf("%c %u. ", (int) i == newest ? '*' : ' ', i + 1);
		json_t *name;
		size_t j;

		json_object_set_new(facts, "default", json_boolean((int) i == newest));
		json_array_append_new(json_object_get(document, "versions"), facts);
		paragraph(page, lead, "%s", json_text_at(facts, "description"));
		json_array_foreach(json_object_get(facts, "names"), j, name)
			verbatim(page, "       ", json_string_value(name));
		json_array_foreach(json_object_get(facts, "scripts"), j, name)
			verbatim(page, "       script: ", json_string_value(name));
	}
	return all->len > 0 && (as_json ? print_json(document, error)
									: print_text(page->text->str, error));
}

static json_t *
describe_choice(const GPtrArray *all, guint index)
{
	json_t *facts = describe(all, index);
	json_t *newer = json_array();

	for (guint i = index + 1; i < all->len; i++)
	{
		g_autofree char *description = series_describe(all->pdata[i]);

		json_append_printf(newer, "%s", description);
	}
	json_object_set_new(facts, "newer", newer);
	console_note(
		"taking %s%s", json_text_at(facts, "description"),
		all->len > 1 ? "; --list shows the others, and --pick takes one" : "");
	return facts;
}

/* As it was typed, with what we chose spelt out. */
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
review_and_print(const Review *review, bool as_json, GError **error)
{
	g_autoptr(json_t) result = review_run(review, error);
	g_autoptr(json_t) document =
		result ? print_result(result, as_json, error) : NULL;

	return document && check_outcome(document, error);
}

static bool
validate(char **argv, const Request *request, const GPtrArray *all,
		 GError **error)
{
	g_autoptr(Plan) plan = plan_new("validate");
	g_autoptr(Base) base = NULL;
	Review review = {.apply_only = request->apply_only,
					 .plan = plan,
					 .venue = &request->measure.venue,
					 .workloads =
						 request->no_measure ? NULL : request->work.workloads,
					 .settings = request->measure.settings,
					 .budget = request->measure.budget,
					 .each = request->each,
					 .counters = !request->no_counters};
	int suites = request->tests ? text_choose(request->tests, suites_names,
											  "set of tests", error)
								: SUITES_STANDARD;
	int index = suites < 0 ? -1 : series_choose(all, request->pick, error);

	if (index < 0 || !parse_margin(request->margin, &review.margin, error) ||
		!sandbox_expose(request->exposed, error) ||
		(!request->apply_only && !request->no_measure &&
		 !check_venue(&request->measure, error)))
		return false;
	review.suites = suites;
	review.series = all->pdata[index];
	json_object_set_new(plan->definition, "series",
						describe_choice(all, index));
	if (!(review.base = base =
			  base_choose(request->base, review.series->base_commit,
						  &request->build, error)))
		return false;
	console_note("the base is %s, as %s", base->spec,
				 json_text_at(base->facts, "reason"));
	json_object_set_new(plan->definition, "command",
						repeating_command(argv, request, base, all, index));
	plan->method = request->work.method;
	plan->explains = request->work.explain;
	return review_and_print(&review, request->measure.json, error);
}

bool
cmd_validate(char **argv, GError **error)
{
	g_auto(Request) request = {.work.defaults = standard_set};
	const GOptionEntry options[] = {
		OPTION("base", FILENAME, &request.base, "SPEC",
			   "What to patch: git:REV, stock or dyno"),
		OPTION("list", NONE, &request.list, NULL,
			   "Only list the versions in the input"),
		OPTION("pick", FILENAME, &request.pick, "vN|N",
			   "Take this version, or this line of --list"),
		OPTION("apply-only", NONE, &request.apply_only, NULL,
			   "Only say whether it applies, and run nothing"),
		OPTION("tests", FILENAME, &request.tests, "WHICH",
			   "standard, world or none"),
		OPTION("each", NONE, &request.each, NULL,
			   "Measure every patch by itself too"),
		OPTION("no-measure", NONE, &request.no_measure, NULL,
			   "Stop after the tests"),
		OPTION("no-counters", NONE, &request.no_counters, NULL,
			   "Measure without our patches"),
		OPTION("margin", FILENAME, &request.margin, "PCT",
			   "The largest change that is \"same\" (default: 2)"),
		OPTION("expose", FILENAME_ARRAY, &request.exposed, "DIR",
			   "Let the sandbox read this too (repeatable)"),
		{0}};
	const Syntax syntax = {
		.usage = "validate FILE...",
		.summary = "Applies, builds, tests and measures a patch, and writes "
				   "the reply. FILE is a\n"
				   "patch, a mail, a mailbox, an archive, a directory, or - "
				   "for standard input.\n"
				   "A patch is code, and validating it runs it.",
		.example = "pgdyno validate thread.mbox --repo ~/src/postgresql",
		.min_args = 1,
		.max_args = INT_MAX,
		.own_options = options,
		.build = &request.build,
		.measure = &request.measure,
		.work = &request.work};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(GPtrArray) pieces = args ? intake_read(args, error) : NULL;
	g_autoptr(GPtrArray) all = pieces ? series_sort_out(pieces) : NULL;

	if (!all)
		return false;
	return request.list ? list_versions(all, request.measure.json, error)
						: validate(argv, &request, all, error);
}
