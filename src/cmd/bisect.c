/*
 * bisect.c
 *	  pgdyno bisect
 */
#include "bisect/steps.h"
#include "build/revision.h"
#include "cmd/cmd.h"
#include "common/home.h"
#include "common/json.h"
#include "common/text.h"
#include "source/history.h"
#include "stats/paired.h"
#include "workload/label.h"
#include "workload/own_metrics.h"

/* Where a build cannot be linked anew, a smaller change may be its layout. */
#define NO_RELINK_MARGIN "5"

/* Those that take a value, and that compare does not have or need */
#define OWN_OPTIONS "good|bad|builds?|kernels|metric|margin|budget"

typedef struct Request
{
	BuildOptions build;
	MeasureOptions measure;
	WorkOptions work;
	char *good;
	char *bad;
	char *builds;
	gboolean kernel;
	char *kernels;
	char *spec; /* of the build to run on each kernel */
	char *metric;
	char *margin_text;
	char *resume;
	gboolean share_data;
	char **paths;

	Repository *repository;
	Build *fixed;
	GPtrArray *commits;
	json_t *sources; /* what the builds are made of, to check a resumption by */
} Request;

static void
request_clear(Request *request)
{
	build_options_clear(&request->build);
	measure_options_clear(&request->measure);
	work_options_clear(&request->work);
	g_free(request->good);
	g_free(request->bad);
	g_free(request->builds);
	g_free(request->kernels);
	g_free(request->spec);
	g_clear_pointer(&request->fixed, build_unref);
	g_free(request->metric);
	g_free(request->margin_text);
	g_free(request->resume);
	g_strfreev(request->paths);
	json_decref(request->sources);
	g_clear_pointer(&request->repository, repository_free);
	g_clear_pointer(&request->commits, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool
parse(char **argv, Request *request, GError **error)
{
	const GOptionEntry options[] = {
		OPTION("good", FILENAME, &request->good, "REV", "The older end"),
		OPTION("bad", FILENAME, &request->bad, "REV",
			   "The newer end, whether slower or faster"),
		OPTION("builds", FILENAME, &request->builds, "SPEC,SPEC...",
			   "Or a list of builds, in order"),
		OPTION("kernel", NONE, &request->kernel, NULL,
			   "--repo is Linux, and --boot-hook boots its commits"),
		OPTION("kernels", FILENAME, &request->kernels, "REV,REV...",
			   "Or a list of kernels for it, in order"),
		OPTION("build", FILENAME, &request->spec, "SPEC",
			   "The build to run on each kernel (default: dyno)"),
		OPTION("metric", FILENAME, &request->metric, "NAME",
			   "What to look for a change in (default: tps)"),
		OPTION("margin", FILENAME, &request->margin_text, "PCT",
			   "The largest change to pass over (default: 2)"),
		OPTION(
			"share-data", NONE, &request->share_data, NULL,
			"While searching, let builds use data that another has prepared"),
		OPTION("resume", FILENAME, &request->resume, "ID",
			   "Go on with a bisect that was cut short"),
		{0}};
	const Syntax syntax = {
		.usage = "bisect (-w NAME | --script FILE) (--good REV --bad REV [-- "
				 "PATH...] | --builds SPEC,...)",
		.summary = "Finds the commits or releases that changed performance, "
				   "and confirms each on\nnew rounds.",
		.example = "pgdyno bisect --repo ~/src/postgresql --good REL_18_0 "
				   "--bad master -w select-only",
		.max_args = INT_MAX,
		.own_options = options,
		.build = &request->build,
		.measure = &request->measure,
		.work = &request->work};

	request->work.optional = true;
	request->measure.boots = request->measure.sequential = true;
	request->sources = json_array();
	if (!(request->paths = parse_arguments(argv, &syntax, error)))
		return false;
	return !*request->paths ||
		   g_strv_contains((const char *const *) argv, "--") ||
		   refuse(error, "\"%s\" is not an option", *request->paths) ||
		   error_hint(error, "paths come last, after --");
}

/* Finds a wrong name, or patches that do not fit, before anything is built. */
static bool
check_revision(Request *request, const char *revision, GError **error)
{
	g_autofree char *source = revision_source(revision, &request->build, error);

	if (source)
		json_append_printf(request->sources, "%s", source);
	return source ||
		   error_recast(error, DYNO_ERROR_UNBUILDABLE, DYNO_ERROR_USAGE);
}

static bool
list_builds(Request *request, GError **error)
{
	g_auto(GStrv) specs = g_strsplit(request->builds, ",", -1);

	if (request->good || request->bad || *request->paths)
		return refuse(error,
					  "--builds goes with neither --good, --bad nor paths");
	if (g_strv_length(specs) < 2 || g_strv_length(specs) > MAX_CELLS ||
		!g_utf8_validate(request->builds, -1, NULL))
		return refuse(error, "--builds needs from 2 to %d SPECs", MAX_CELLS) ||
			   error_hint(error, "as in release:17.10,release:18.0");
	for (char **spec = specs; *spec; spec++)
		if (!build_check_spec(g_strstrip(*spec), error))
			return false;
	request->commits = strlist_new(NULL);
	for (char **spec = specs; *spec; spec++)
	{
		g_autoptr(Build) build = NULL;

		strlist_add(request->commits, ARGV(*spec));

		if (g_str_has_prefix(*spec, "git:"))
		{
			if (!check_revision(request, *spec + strlen("git:"), error))
				return false;
			continue;
		}
		if (!(build = build_get(*spec, &request->build, error)))
			return false;
		json_array_append(request->sources, build->facts);
		if (!build->can_relink && !request->margin_text)
			request->margin_text = g_strdup(NO_RELINK_MARGIN);
	}
	return true;
}

/*
 * "stored" is the experiment that is resumed, if any: branches may have moved
 * since.
 */
static bool
list_commits(Request *request, const json_t *stored, GError **error)
{
	g_autofree char *good = NULL;
	g_autofree char *bad = NULL;

	if (!request->good || !request->bad)
		return refuse(error, "there is nothing to search") ||
			   error_hint(error, "give --good and --bad, or --builds");
	if (!(request->repository = repository_open(request->build.repo, error)))
		return false;
	request->repository->is_linux = request->kernel;
	if (!(good = repository_commit(
			  request->repository,
			  stored ? json_text_at(stored, "good") : request->good, error)) ||
		!(bad = repository_commit(
			  request->repository,
			  stored ? json_text_at(stored, "bad") : request->bad, error)) ||
		!(request->commits = history_commits(request->repository, good, bad,
											 request->paths, error)))
		return false;
	return request->kernel || (check_revision(request, good, error) &&
							   check_revision(request, bad, error));
}

static bool
list_kernels(Request *request, GError **error)
{
	g_auto(GStrv) names = g_strsplit(request->kernels, ",", -1);

	if (request->good || request->bad || *request->paths)
		return refuse(error,
					  "--kernels goes with neither --good, --bad nor paths");
	if (g_strv_length(names) < 2 || g_strv_length(names) > MAX_CELLS)
		return refuse(error, "--kernels needs from 2 to %d", MAX_CELLS) ||
			   error_hint(error, "as in 6.1.0-47-amd64,6.1.0-50-amd64");
	request->commits = strlist_new(NULL);
	for (char **name = names; *name; name++)
	{
		if (!*g_strstrip(*name) || !g_utf8_validate(*name, -1, NULL) ||
			g_strv_contains(strlist_vector(request->commits), *name))
			return refuse(error, "--kernels has \"%s\" twice, or it is no name",
						  *name);
		strlist_add(request->commits, ARGV(*name));
	}
	return true;
}

static bool
list_candidates(Request *request, const json_t *stored, GError **error)
{
	bool boots = request->kernel || request->kernels;

	if (boots != (request->measure.where.boot_hook != NULL) ||
		(!boots && request->spec))
		return refuse(error, "--kernel or --kernels, --boot-hook and --build "
							 "go together") ||
			   error_hint(
				   error,
				   "as in: --kernel --repo LINUX --host DEST --boot-hook CMD");
	if (boots && request->builds)
		return refuse(error, "a search of kernels holds PostgreSQL fixed") ||
			   error_hint(error, "give --kernels REV,REV... and one --build");
	if (!check_host(&request->measure, error) ||
		!(request->builds	 ? list_builds(request, error)
		  : request->kernels ? list_kernels(request, error)
							 : list_commits(request, stored, error)))
		return false;
	if (!boots)
		return true;
	if (!work_alternate(&request->work, error) ||
		!(request->fixed = build_get(request->spec ? request->spec : "dyno",
									 &request->build, error)))
		return false;
	json_array_append(request->sources, request->fixed->facts);
	return true;
}

/* The arguments, less those that only a bisect takes */
static json_t *
compare_options(char **argv)
{
	json_t *options = json_array();

	for (argv++; *argv && !streq(*argv, "--"); argv++)
	{
		if (text_matches("^--(" OWN_OPTIONS ")$", *argv))
			argv += argv[1] != NULL;
		else if (!text_matches("^--((json|share-data|kernel)$|(" OWN_OPTIONS
							   ")=)",
							   *argv))
			json_append_printf(options, "%s", *argv);
	}
	return options;
}

static bool
check_work(Request *request, GError **error)
{
	const GPtrArray *workloads = request->work.workloads;
	const Workload *workload = workloads->len == 1 ? workloads->pdata[0] : NULL;
	g_autofree char *given = request->metric;
	g_autoptr(GPtrArray) metrics = NULL;

	request->metric = g_ascii_strdown(given ? given : "tps", -1);
	if (!workload || workload->clients->len != 1 ||
		json_object_size(workload->sweep) > 0)
		return refuse(error, "a bisect needs one workload, with one number of "
							 "clients and no "
							 "sweep") ||
			   error_hint(
				   error,
				   "give -w NAME or --script FILE, and --clients N if need be");
	metrics = metrics_names(workload);
	return metrics_check_name(metrics, request->metric, "--metric", error);
}

static Experiment *
make_experiment(char **argv, const Request *request, double margin)
{
	g_autoptr(Experiment) experiment = experiment_new("bisect");
	g_autofree char *dir = g_get_current_dir();
	g_autofree char *digest = NULL;
	g_autofree char *label = NULL;
	Workload *workload = request->work.workloads->pdata[0];
	Metric metric = metrics_describe(workload, request->metric);
	json_t *definition = experiment->definition;
	int clients;

	clients = g_array_index(workload->clients, int, 0);
	label = label_with_clients(workload->name, clients);
	digest = workload_digest(workload);
	experiment_add_cell(experiment, label, workload, clients);
	experiment->method = request->work.method;
	experiment->explains = request->work.explain;

	for (char **arg = argv; *arg; arg++)
		json_append_at(definition, "arguments", json_from_bytes(*arg));
	json_object_set_new(definition, "compare_options", compare_options(argv));
	json_object_set_new(definition, "directory", json_from_bytes(dir));
	json_put_text(definition, "label", label);
	json_object_set_new(definition, "inputs",
						json_pack("[s, O, O, i, i, O]", digest,
								  workload->settings, workload->variables,
								  workload->protocol, clients,
								  request->sources));
	metric_put_in_definition(definition, &metric);
	paired_put_in_definition(definition, margin);
	json_put_text(definition, "repo",
				  request->repository ? request->repository->dir : NULL);
	json_put_text(definition, "fixed_build",
				  request->fixed ? request->fixed->spec : NULL);
	json_put_text(definition, "good", request->commits->pdata[0]);
	json_put_text(definition, "bad",
				  request->commits->pdata[request->commits->len - 1]);
	json_put_number(definition, "candidates", request->commits->len - 1);
	return g_steal_pointer(&experiment);
}

/*
 * "measure" has the budget and the form of output, which a resumption chooses
 * anew.
 */
static bool
bisect(char **argv, Request *request, const MeasureOptions *measure,
	   json_t *stored, GError **error)
{
	const json_t *before = json_object_get(stored, "plan");
	g_autoptr(Experiment) experiment = NULL;
	g_autoptr(Runner) runner = host_options_runner(&request->measure.where);
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = NULL;
	double margin;

	/* Bad input is found before any build, but builds can change the margin. */
	if (!check_work(request, error) ||
		!parse_margin(request->margin_text, &margin, error) ||
		!list_candidates(request, before, error) ||
		!parse_margin(request->margin_text, &margin, error))
		return false;
	experiment = make_experiment(argv, request, margin);
	if (stored &&
		!json_equal(json_object_get(before, "inputs"),
					json_object_get(experiment->definition, "inputs")))
		return refuse(error,
					  "the workload, patches, builds or compiler have changed "
					  "since %s began",
					  json_text_at(stored, "id")) ||
			   error_hint(error, "put them back, or start a new bisect");
	experiment->budget = measure->budget;

	if (!(result = bisect_run(
			  &(Bisect){experiment, runner, request->measure.settings,
						&request->build, request->share_data, request->commits,
						request->repository, request->paths, request->fixed},
			  json_text_at(stored, "id"), error)) ||
		!(document = print_result(result, measure->json, error)))
		return false;
	return result_check_outcome(document, error);
}

/* Runs the stored command again, from where it was run. */
static bool
resume(const Request *given, GError **error)
{
	g_autoptr(json_t) stored = load_result(given->resume, error);
	g_autofree char *home = stored ? home_dir(".", error) : NULL;
	const json_t *experiment = json_object_get(stored, "plan");
	g_autofree char *dir =
		json_to_bytes(json_object_get(experiment, "directory"));
	g_autoptr(GPtrArray) argv = strlist_new(NULL);
	g_auto(Request) request = {0};
	json_t *argument;
	size_t i;

	if (!home)
		return false;
	if (!streq(json_text_at(stored, "kind"), "bisect"))
		return refuse(error, "%s is not a bisect", json_text_at(stored, "id"));

	/* Its arguments could name any program, as the compiler for one. */
	if (json_text_at(stored, "imported"))
		return refuse(error, "%s was imported, and so cannot be resumed",
					  json_text_at(stored, "id")) ||
			   error_hint(error, "resume it where it began");
	g_setenv("PGDYNO_HOME", home, TRUE);
	if (chdir(dir) != 0)
		return fail_errno(error, "go back to", dir);
	json_array_foreach(json_object_get(experiment, "arguments"), i, argument)
		g_ptr_array_add(argv, json_to_bytes(argument));
	request.work.explain = given->work.explain;
	return parse((char **) strlist_vector(argv), &request, error) &&
		   bisect((char **) strlist_vector(argv), &request, &given->measure,
				  stored, error);
}

bool
cmd_bisect(char **argv, GError **error)
{
	g_auto(Request) request = {0};

	if (!parse(argv, &request, error))
		return false;
	for (char **arg = argv + 1; request.resume && *arg; arg++)
		if (**arg == '-' &&
			!text_matches("^--(json|resume|budget|explain)(=|$)", *arg))
			return refuse(error, "--resume takes \"%s\" from the journal",
						  *arg) ||
				   error_hint(error,
							  "give it only --budget, --explain or --json");
	return request.resume
			   ? resume(&request, error)
			   : bisect(argv, &request, &request.measure, NULL, error);
}
