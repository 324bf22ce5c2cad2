/*
 * bisect.c
 *	  pgdyno bisect
 */
#include "bisect/steps.h"
#include "build/extension.h"
#include "build/revision.h"
#include "cmd/option_words.h"
#include "common/home.h"
#include "common/json.h"
#include "common/text.h"
#include "source/history.h"
#include "source/shallow_clone.h"
#include "stats/paired_rule.h"
#include "store/records.h"
#include "workload/label.h"
#include "workload/work_record.h"

/* Without relinking, a smaller change may be only the code's layout. */
#define NO_RELINK_MARGIN "5"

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
	char *spec; /* of the server, if kernels or an extension are searched */
	char *margin_text;
	char *resume;
	gboolean share_data;
	char **paths;

	Repository *repository;
	Build *fixed;
	const char *extension; /* the one that is searched, or NULL */
	GPtrArray *commits;
	json_t *sources; /* the builds' inputs, which --resume checks */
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
		OPTION("good", FILENAME, &request->good, "REV", "The older commit"),
		OPTION("bad", FILENAME, &request->bad, "REV",
			   "The newer commit, whether slower or faster"),
		OPTION("builds", FILENAME, &request->builds, "SPEC,SPEC...",
			   "Search this list of builds, oldest first"),
		OPTION("kernel", NONE, &request->kernel, NULL,
			   "Search Linux commits in --repo; needs --boot-hook"),
		OPTION("kernels", FILENAME, &request->kernels, "REV,REV...",
			   "Search this list of kernels; needs --boot-hook"),
		OPTION("build", FILENAME, &request->spec, "SPEC",
			   "Keep this server, and search kernels or --extension"),
		OPTION("margin", FILENAME, &request->margin_text, "PCT",
			   "Ignore changes up to this size (default: 2, or 0.1)"),
		OPTION("share-data", NONE, &request->share_data, NULL,
			   "Reuse one build's data for others while searching"),
		OPTION("resume", FILENAME, &request->resume, "ID",
			   "Continue an interrupted bisect"),
		{0}};
	const Syntax syntax = {
		.usage = "bisect (-w NAME | --script FILE) (--good REV --bad REV [-- "
				 "PATH...] | --builds SPEC,...)",
		.summary = "Finds the commits, releases or kernels that changed "
				   "performance, and confirms\neach one with new measurements.",
		.example = "pgdyno bisect --good REL_18_1 --bad REL_18_2 --setup "
				   "schema.sql --script query.sql",
		.max_args = INT_MAX,
		.own_options = options,
		.build = &request->build,
		.measure = &request->measure,
		.work = &request->work};

	request->work.optional = request->work.compares = true;
	request->work.sources.joins_queries = true;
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

/* Every build goes without the hooks that do not fit these. */
static bool
note_misfits(Request *request, const char *const *specs, GError **error)
{
	for (; *specs; specs++)
		if (!revision_note_misfits(*specs, &request->build, error))
			return error_recast(error, DYNO_ERROR_UNBUILDABLE,
								DYNO_ERROR_USAGE);
	return true;
}

static bool
check_ends(Request *request, const char *good, const char *bad, GError **error)
{
	g_autofree char *first = g_strconcat("git:", good, NULL);
	g_autofree char *last = g_strconcat("git:", bad, NULL);

	return note_misfits(request, ARGV(first, last), error) &&
		   check_revision(request, good, error) &&
		   check_revision(request, bad, error);
}

static bool
list_builds(Request *request, GError **error)
{
	g_auto(GStrv) specs = g_strsplit(request->builds, ",", -1);

	if (request->good || request->bad || *request->paths)
		return refuse(error,
					  "--builds cannot be used with --good, --bad or paths");
	if (g_strv_length(specs) < 2 || g_strv_length(specs) > MAX_CELLS ||
		!g_utf8_validate(request->builds, -1, NULL))
		return refuse(error, "--builds needs from 2 to %d SPECs", MAX_CELLS) ||
			   error_hint(error, "as in release:17.10,release:18.0");
	for (char **spec = specs; *spec; spec++)
		if (!build_check_spec(g_strstrip(*spec), error))
			return false;
	if (!note_misfits(request, (const char *const *) specs, error))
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
		if (!build->can_relink && !request->margin_text &&
			request->work.method.kind != METHOD_COUNTS)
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
	if (!(request->repository = repository_open(
			  request->extension ? request->extension : request->build.repo,
			  error)))
		return false;
	request->repository->project = request->extension ? PROJECT_EXTENSION
								   : request->kernel  ? PROJECT_LINUX
													  : PROJECT_POSTGRESQL;
	if (!(good = shallow_clone_commit(
			  request->repository,
			  stored ? json_text_at(stored, "good") : request->good, error)) ||
		!(bad = shallow_clone_commit(
			  request->repository,
			  stored ? json_text_at(stored, "bad") : request->bad, error)) ||
		!(request->commits = history_commits(request->repository, good, bad,
											 request->paths, error)))
		return false;
	return request->repository->project != PROJECT_POSTGRESQL ||
		   check_ends(request, good, bad, error);
}

static bool
list_kernels(Request *request, GError **error)
{
	g_auto(GStrv) names = g_strsplit(request->kernels, ",", -1);

	if (request->good || request->bad || *request->paths)
		return refuse(error,
					  "--kernels cannot be used with --good, --bad or paths");
	if (g_strv_length(names) < 2 || g_strv_length(names) > MAX_CELLS)
		return refuse(error, "--kernels needs from 2 to %d kernels",
					  MAX_CELLS) ||
			   error_hint(error, "as in 6.1.0-47-amd64,6.1.0-50-amd64");
	request->commits = strlist_new(NULL);
	for (char **name = names; *name; name++)
	{
		if (!*g_strstrip(*name) || !g_utf8_validate(*name, -1, NULL) ||
			g_strv_contains(strlist_vector(request->commits), *name))
			return refuse(
				error,
				"\"%s\" in --kernels is repeated, or is not a valid name",
				*name);
		strlist_add(request->commits, ARGV(*name));
	}
	return true;
}

/* With --build and no kernels, the history is that of the last --extension. */
static bool
choose_extension(Request *request, GError **error)
{
	char **extensions = request->build.extensions;

	if (!extensions || request->builds)
		return refuse(error, "--build requires --kernel or --kernels, or an "
							 "--extension to search with --good and --bad") ||
			   error_hint(
				   error,
				   "to search a list of PostgreSQL builds, use --builds");
	request->extension = extensions[g_strv_length(extensions) - 1];
	return (g_file_test(request->extension, G_FILE_TEST_IS_DIR) &&
			g_utf8_validate(request->extension, -1, NULL)) ||
		   refuse(error, "the extension to search must be a directory, with "
						 "a name in UTF-8") ||
		   error_hint(error, "give its revisions with --good and --bad");
}

/* A resumed bisect must have the same extensions, but for the searched one. */
static bool
note_extensions(Request *request, GError **error)
{
	g_autoptr(json_t) extensions =
		extensions_describe(request->build.extensions, error);

	if (request->extension)
		json_array_remove(extensions, json_array_size(extensions) - 1);
	json_array_extend(request->sources, extensions);
	return extensions != NULL;
}

static bool
get_fixed_build(Request *request, GError **error)
{
	BuildOptions options = request->build;

	if (request->extension)
		options.extensions = NULL;
	if (!(request->fixed = build_get(request->spec ? request->spec : "dyno",
									 &options, error)))
		return false;
	json_array_append(request->sources, request->fixed->facts);
	return true;
}

static bool
list_candidates(Request *request, const json_t *stored, GError **error)
{
	bool boots = request->kernel || request->kernels;

	if ((!boots && request->spec && !choose_extension(request, error)) ||
		!note_extensions(request, error))
		return false;
	if (boots != (request->measure.where.boot_hook != NULL))
		return refuse(error, "a search of kernels needs both --boot-hook and "
							 "one of --kernel and --kernels") ||
			   error_hint(error, "for example: --kernel --repo LINUX --host "
								 "DEST --boot-hook CMD");
	if (boots && request->builds)
		return refuse(error,
					  "--builds cannot be used in a search of kernels") ||
			   error_hint(error, "give --kernels REV,REV... and one --build");
	if (!check_host(&request->measure, error) ||
		!(request->builds	 ? list_builds(request, error)
		  : request->kernels ? list_kernels(request, error)
							 : list_commits(request, stored, error)))
		return false;
	if (boots && !work_alternate(&request->work, error))
		return false;
	return !(boots || request->extension) || get_fixed_build(request, error);
}

/* The searched extension is left for each comparison to name. */
static json_t *
compare_options(const Request *request)
{
	g_auto(GStrv) extensions = g_strdupv(request->build.extensions);
	BuildOptions build = request->build;

	if (request->extension)
		g_clear_pointer(&extensions[g_strv_length(extensions) - 1], g_free);
	build.extensions = extensions;
	return option_words(&request->work, &request->measure, &build);
}

static bool
check_work(const Request *request, GError **error)
{
	const GPtrArray *workloads = request->work.workloads;
	const Workload *workload = workloads->len == 1 ? workloads->pdata[0] : NULL;

	if (!workload || workload->clients->len != 1 ||
		json_object_size(workload->sweep) > 0)
		return refuse(error, "a bisect needs one workload, with one number of "
							 "clients and no sweep") ||
			   error_hint(
				   error,
				   "give -w NAME or --script FILE, and --clients N if need be");
	return true;
}

static Experiment *
make_experiment(char **argv, const Request *request, double margin)
{
	g_autoptr(Experiment) experiment = experiment_new("bisect");
	g_autofree char *dir = g_get_current_dir();
	g_autofree char *digest = NULL;
	g_autofree char *label = NULL;
	Workload *workload = request->work.workloads->pdata[0];
	json_t *definition = experiment->definition;
	int clients;

	clients = g_array_index(workload->clients, int, 0);
	label = label_of_sweep(workload, clients, NULL);
	digest = workload_digest(workload);
	experiment_add_cell(experiment, label, workload, clients);
	work_configure(&request->work, experiment);
	experiment->method.totals_only = !request->work.explain;
	experiment->method.counted_once = true;

	for (char **arg = argv; *arg; arg++)
		json_append_at(definition, "arguments", json_from_bytes(*arg));
	json_object_set_new(definition, "compare_options",
						compare_options(request));
	json_object_set_new(definition, "directory", json_from_bytes(dir));
	work_record_add_patches(request->work.record,
							(const char *const *) request->build.patches);
	json_object_set_new(definition, "inputs",
						json_pack("[s, O, O, i, i, O]", digest,
								  workload->settings, workload->variables,
								  workload->protocol, clients,
								  request->sources));
	bisect_describe(experiment, request->repository, request->commits, margin);
	json_put_text(definition, "fixed_build",
				  request->fixed && !request->extension ? request->fixed->spec
														: NULL);
	if (request->fixed && request->extension)
		json_object_set_new(definition, "extension",
							json_pack("{s:s, s:s}", "directory",
									  request->extension, "build",
									  request->fixed->spec));
	return g_steal_pointer(&experiment);
}

/*
 * "measure" has the budget and the output format.  For a resumed bisect, these
 * come from the new command and "request" from the stored one.
 */
static bool
bisect(char **argv, Request *request, const MeasureOptions *measure,
	   json_t *stored, GError **error)
{
	const json_t *before = result_get(stored, plan);
	g_autoptr(Experiment) experiment = NULL;
	g_autoptr(Runner) runner = host_options_runner(&request->measure.where);
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = NULL;
	double margin;

	/* Bad input is found before any build, but builds can change the margin. */
	if (!check_work(request, error) ||
		!parse_margin(request->margin_text, &request->work.metric, &margin,
					  error) ||
		!list_candidates(request, before, error) ||
		!parse_margin(request->margin_text, &request->work.metric, &margin,
					  error))
		return false;
	experiment = make_experiment(argv, request, margin);
	if (stored &&
		!json_equal(json_object_get(before, "inputs"),
					json_object_get(experiment->definition, "inputs")))
		return refuse(error,
					  "the workload, patches, builds or compiler have changed "
					  "since %s began",
					  result_get(stored, id)) ||
			   error_hint(error, "undo the change, or start a new bisect");
	experiment->budget = measure->budget;
	if (stored)
		json_copy_fields(experiment->definition, before,
						 ARGV("compare_options"));

	if (!(result = bisect_run(
			  &(Bisect){experiment, runner, request->measure.settings,
						&request->build, request->share_data, false,
						request->commits, request->repository, request->paths,
						request->fixed, request->extension},
			  result_get(stored, id), error)) ||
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
	const json_t *experiment = result_get(stored, plan);
	g_autofree char *dir =
		json_to_bytes(json_object_get(experiment, "directory"));
	g_autoptr(GPtrArray) argv = strlist_new(NULL);
	g_auto(Request) request = {0};
	json_t *argument;
	size_t i;

	if (!home)
		return false;
	if (!streq(result_get(stored, kind), "bisect"))
		return refuse(error, "%s is not a bisect", result_get(stored, id));

	/* Its arguments could run any program, for example as the compiler. */
	if (result_get(stored, imported))
		return refuse(error, "%s was imported, and so cannot be resumed",
					  result_get(stored, id)) ||
			   error_hint(error, "resume it on the machine where it began");
	if (!json_object_get(experiment, "arguments"))
		return refuse(error, "%s is part of a track", result_get(stored, id)) ||
			   error_hint(error, "run that pgdyno track again");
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

/* A resumed bisect would silently ignore any other option. */
static bool
check_resume_options(char **argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_auto(GStrv) rest = g_strdupv(argv);
	g_autofree char *id = NULL;
	g_autofree char *budget = NULL;
	gboolean flag;
	const GOptionEntry allowed[] = {
		OPTION("resume", FILENAME, &id, NULL, NULL),
		OPTION("budget", FILENAME, &budget, NULL, NULL),
		OPTION("explain", NONE, &flag, NULL, NULL),
		OPTION("json", NONE, &flag, NULL, NULL),
		{0}};

	g_option_context_add_main_entries(context, allowed, NULL);
	g_option_context_set_ignore_unknown_options(context, TRUE);
	g_option_context_parse_strv(context, &rest, NULL);
	return !rest[1] ||
		   refuse(error, "\"%s\" cannot be used with --resume", rest[1]) ||
		   error_hint(error, "a bisect keeps the options that it began with; "
							 "you can add only --budget, --explain and --json");
}

bool
cmd_bisect(char **argv, GError **error)
{
	g_auto(Request) request = {0};

	if (!parse(argv, &request, error))
		return false;
	if (request.resume)
		return check_resume_options(argv, error) && resume(&request, error);
	return bisect(argv, &request, &request.measure, NULL, error);
}
