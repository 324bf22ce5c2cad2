/*
 * track.c
 *	  pgdyno track
 */
#include "cmd/option_words.h"
#include "common/text.h"
#include "measure/counter.h"
#include "measure/screen.h"
#include "stats/paired_rule.h"
#include "track/backlog.h"
#include "track/catch_up.h"
#include "track/commits.h"
#include "track/tracker.h"
#include "workload/label.h"
#include "workload/work_record.h"

/* In percent.  Smaller changes of a count add up to creep. */
#define STEP_MARGIN 0.2

typedef struct Request
{
	BuildOptions build;
	MeasureOptions measure;
	WorkOptions work;
	char *branch;
	char *since;
	char *margin_text;
	gboolean once;
	gboolean restart;
} Request;

static void
request_clear(Request *request)
{
	build_options_clear(&request->build);
	measure_options_clear(&request->measure);
	work_options_clear(&request->work);
	g_free(request->branch);
	g_free(request->since);
	g_free(request->margin_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static void
tracked_work_free(void *arg)
{
	TrackedWork *work = arg;

	g_free(work->name);
	json_decref(work->options);
	g_free(work);
}

static bool
check_options(const Request *request, GError **error)
{
	if (!request->branch)
		return refuse(error, "no branch was given") ||
			   error_hint(error, "add --branch origin/master, for example");
	if (request->measure.where.host)
		return refuse(error, "a track cannot use --host") ||
			   error_hint(error,
						  "run it on that machine, which must also build "
						  "and count");
	if (request->build.instrument)
		return refuse(error, "a track cannot use --instrument") ||
			   error_detail(error,
							"a hook that stopped fitting would look like "
							"a change in that commit") ||
			   error_hint(error, "leave it out, and give it to compare later");
	return !request->measure.where.detach || request->once ||
		   refuse(error, "--detach requires --once");
}

/* The words that name one workload to compare */
static json_t *
words_for(const WorkOptions *given, const Workload *workload)
{
	g_autofree char *folder =
		workload->file ? g_path_get_dirname(workload->file) : NULL;
	char *names[] = {workload->is_built_in || workload->area ? workload->name
															 : folder,
					 NULL};
	g_autoptr(GPtrArray) definitions = strlist_new(NULL);
	WorkOptions work = {0};

	/* compare refuses a variable that nothing uses. */
	for (char **definition = given->definitions; definition && *definition;
		 definition++)
	{
		g_autofree char *name =
			g_strndup(*definition, strcspn(*definition, "="));

		if (workload_reads(workload, name))
			strlist_add(definitions, ARGV(*definition));
	}
	work.definitions = (char **) strlist_vector(definitions);
	if (workload->from_options)
		work.sources = given->sources;
	else
		work.names = names;
	return option_words(&work, &(MeasureOptions){0}, &(BuildOptions){0});
}

static json_t *
words_for_all(const Request *request)
{
	WorkOptions work = request->work;

	work.names = work.definitions = NULL;
	work.sources = (WorkSources){0};
	return option_words(&work, &request->measure, &request->build);
}

/* The repository is known by where it is, and not by how it was named. */
static json_t *
identity_of(const Request *request)
{
	BuildOptions build = request->build;
	const WorkOptions *work = &request->work;
	json_t *words;

	build.repo = NULL;
	words = option_words(work, &request->measure, &build);
	for (char **area = work->areas; area && *area; area++)
		json_append_printf(words, "--area=%s", *area);
	if (request->margin_text)
		json_append_printf(words, "--margin=%g",
						   g_ascii_strtod(request->margin_text, NULL));
	if (work->has_metric)
		json_append_printf(words, "--metric=%s", work->metric.name);
	return words;
}

static bool
add_work(GPtrArray *all, const WorkOptions *options, Workload *workload,
		 int clients, GError **error)
{
	bool only_counts = options->metric.flags & METRIC_COUNTED;
	TrackedWork *work = g_new(TrackedWork, 1);

	*work = (TrackedWork){
		.name = workload->clients->len > 1
					? label_with_clients(workload->name, clients)
					: g_strdup(workload->name),
		.workload = workload,
		.clients = clients,
		.is_counted = clients == 1 && counter_can_count(workload) &&
					  (only_counts || !options->has_metric),
		.options = words_for(options, workload)};
	work->is_timed =
		!only_counts &&
		(!work->is_counted || workload->always_timed || options->steady);
	g_ptr_array_add(all, work);
	for (guint i = 0; i + 1 < all->len; i++)
		if (streq(((const TrackedWork *) all->pdata[i])->name, work->name))
			return refuse(error, "two workloads are named \"%s\"",
						  work->name) ||
				   error_hint(error, "give each a name of its own");
	return !work->is_counted || screen_check(error);
}

static GPtrArray *
list_work(const WorkOptions *options, GError **error)
{
	g_autoptr(GPtrArray) all =
		g_ptr_array_new_with_free_func(tracked_work_free);

	for (guint i = 0; i < options->workloads->len; i++)
	{
		Workload *workload = options->workloads->pdata[i];

		if (json_object_size(workload->sweep) > 0)
		{
			refuse(error, "%s has a sweep, which a track cannot follow",
				   workload->name);
			error_hint(error, "make a track for each value, with --set");
			return NULL;
		}
		for (guint j = 0; j < workload->clients->len; j++)
			if (!add_work(all, options, workload,
						  g_array_index(workload->clients, int, j), error))
				return NULL;
	}
	return g_steal_pointer(&all);
}

/* Steps are confirmed by time, even if only counts were asked for. */
static Experiment *
make_model(const WorkOptions *work)
{
	Experiment *model = experiment_new("track");

	work_configure(work, model);
	if (model->method.kind == METHOD_COUNTS)
	{
		model->method.kind = METHOD_AUTO;
		metric_put_in_definition(model->definition,
								 metric_standard(METRIC(tps)));
	}
	return model;
}

static json_t *
job_words_of(char **argv)
{
	g_autoptr(json_t) words = json_array();

	for (; *argv; argv++)
		if (!text_matches("^--slurm(=|\\z)", *argv))
			json_array_append_new(words, json_from_bytes(*argv));
	return command_without(words, ARGV("--once", "--detach", "--json"),
						   ARGV("--since", "--branch"));
}

static bool
catch_up_and_print(Tracker *tracker, bool as_json, GError **error)
{
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = NULL;

	if (commits_update(tracker, error))
		(tracker->track->where->slurm ? backlog_spread : catch_up)(tracker,
																   error);
	return (result = tracker_finish(tracker, error)) &&
		   (document = print_result(result, as_json, error));
}

static bool
follow(char **argv, const Request *request, GError **error)
{
	g_autoptr(Repository) repository =
		repository_open(request->build.repo, error);
	g_autoptr(GPtrArray) work =
		repository ? list_work(&request->work, error) : NULL;
	g_autoptr(Experiment) model = make_model(&request->work);
	g_autoptr(json_t) identity = identity_of(request);
	g_autoptr(json_t) options = words_for_all(request);
	g_autoptr(json_t) job_words = job_words_of(argv);
	Track track = {.repository = repository,
				   .branch = request->branch,
				   .since = request->since,
				   .restarts = request->restart,
				   .model = model,
				   .work = work,
				   .identity = identity,
				   .options = options,
				   .build = &request->build,
				   .where = &request->measure.where,
				   .settings = request->measure.settings,
				   .budget = request->measure.budget,
				   .job_words = job_words};
	g_autoptr(Tracker) tracker = NULL;

	if (!work ||
		!parse_margin(request->margin_text, metric_standard(METRIC(tps)),
					  &track.margins.time, error))
		return false;
	track.margins.count =
		request->margin_text ? track.margins.time : STEP_MARGIN;
	if (!check_host(&request->measure, error) ||
		!(tracker = tracker_open(&track, error)))
		return false;
	while (catch_up_and_print(tracker, request->measure.json, error))
		if (request->once || !commits_await(tracker, error))
			return request->once;
	return false;
}

bool
cmd_track(char **argv, GError **error)
{
	g_auto(Request) request = {.work.defaults = work_standard_set,
							   .work.compares = true};
	const GOptionEntry options[] = {
		OPTION("branch", FILENAME, &request.branch, "REV",
			   "The branch to follow"),
		OPTION("since", FILENAME, &request.since, "REV",
			   "Start at this commit (default: the tip)"),
		OPTION("once", NONE, &request.once, NULL,
			   "Catch up and exit, and do not wait for commits"),
		OPTION("margin", FILENAME, &request.margin_text, "PCT",
			   "The least step (default: 0.2 counted, 2 timed)"),
		OPTION("restart", NONE, &request.restart, NULL,
			   "Begin a new track, and leave the stored one"),
		{0}};
	const Syntax syntax = {
		.usage = "track --repo DIR --branch REV [--since REV] [--once]",
		.summary =
			"Follows a branch, and finds the commits that change performance. "
			"It counts the\ninstructions of the suite, or of the work that you "
			"name, and times each step.\nThe same command goes on where it "
			"stopped. --budget limits each timing of a workload.",
		.example = "pgdyno track --repo ~/postgresql --branch origin/master "
				   "--since REL_18_0 --once",
		.own_options = options,
		.build = &request.build,
		.measure = &request.measure,
		.work = &request.work};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);

	return args && check_options(&request, error) &&
		   follow(argv, &request, error);
}
