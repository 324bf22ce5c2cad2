/*
 * options.c
 *	  Parsing a subcommand's arguments, and the options that several take.
 */
#include "build/extension.h"
#include "cluster/settings.h"
#include "cmd/cmd.h"
#include "cmd/sides.h"
#include "common/json.h"
#include "common/text.h"
#include "measure/counter.h"
#include "stats/paired_rule.h"
#include "workload/work_record.h"

/* Options use FILENAME, not STRING: GLib then passes the bytes on as given. */

static void
add_fetch_options(GOptionContext *context, FetchOptions *options)
{
	const GOptionEntry entries[] = {
		OPTION("tarball", FILENAME, &options->tarball, "FILE",
			   "Use this PostgreSQL source tarball"),
		OPTION("accept-minor", NONE, &options->accept_minor, NULL,
			   "Accept another minor release from Debian"),
		{0}};

	g_option_context_add_main_entries(context, entries, NULL);
}

static void
add_build_options(GOptionContext *context, BuildOptions *options)
{
	const GOptionEntry entries[] = {
		OPTION("assert", NONE, &options->assertions, NULL,
			   "Build with assertions"),
		OPTION("cflags", FILENAME, &options->cflags, "FLAGS",
			   "Add these compiler flags"),
		OPTION("configure-arg", FILENAME_ARRAY, &options->configure_args, "ARG",
			   "Pass this argument to configure (repeatable)"),
		OPTION("build-system", FILENAME, &options->build_system, "NAME",
			   "Build with autoconf (the default) or meson"),
		OPTION("patch", FILENAME_ARRAY, &options->patches, "FILE",
			   "Apply this patch before building (repeatable)"),
		OPTION("repo", FILENAME, &options->repo, "DIR",
			   "The repository of git:REV (default: here)"),
		OPTION("instrument", NONE, &options->instrument, NULL,
			   "Add pgdyno's lock counters to git:REV"),
		OPTION("leave-out", FILENAME_ARRAY, &options->leave_out, "HOOK",
			   "Go without one of pgdyno's hooks (repeatable)"),
		{0}};

	g_option_context_add_main_entries(context, entries, NULL);
	add_fetch_options(context, &options->fetch);
}

static void
add_extension_option(GOptionContext *context, BuildOptions *options)
{
	const GOptionEntry entries[] = {
		OPTION("extension", FILENAME_ARRAY, &options->extensions, "DIR[@REV]",
			   "Build this extension with PGXS (repeatable)"),
		{0}};

	g_option_context_add_main_entries(context, entries, NULL);
}

static void
add_host_options(GOptionContext *context, MeasureOptions *options)
{
	HostOptions *where = &options->where;
	const GOptionEntry host[] = {
		OPTION("host", FILENAME, &where->host, "DEST",
			   "Measure on this machine, through ssh"),
		OPTION("boot-timeout", FILENAME, &where->boot_timeout_text, "TIME",
			   "Time to wait for --host (default: 10min)"),
		{0}};
	const GOptionEntry boots[] = {
		OPTION("boot-hook", FILENAME, &where->boot_hook, "CMD",
			   "Command that boots a kernel on --host"),
		OPTION("hook-timeout", FILENAME, &where->hook_timeout_text, "TIME",
			   "Time limit for --boot-hook (default: 6h)"),
		{0}};
	const GOptionEntry slurm[] = {OPTION("slurm", FILENAME, &where->slurm,
										 "[SBATCH_ARGS]",
										 "Submit the work as Slurm jobs"),
								  OPTION("detach", NONE, &where->detach, NULL,
										 "Do not wait for the Slurm jobs"),
								  {0}};

	g_option_context_add_main_entries(context, host, NULL);
	if (options->boots)
		g_option_context_add_main_entries(context, boots, NULL);
	if (!options->sequential)
		g_option_context_add_main_entries(context, slurm, NULL);
}

static void
add_measure_options(GOptionContext *context, MeasureOptions *options)
{
	const GOptionEntry entries[] = {
		OPTION("set", FILENAME_ARRAY, &options->assignments, "NAME=VALUE",
			   "Change a server setting (repeatable)"),
		OPTION("budget", FILENAME, &options->budget_text, "TIME",
			   "Limit the measuring time, as in 90s or 5min"),
		OPTION("json", NONE, &options->json, NULL, "Print the result as JSON"),
		{0}};

	g_option_context_add_main_entries(context, entries, NULL);
	add_host_options(context, options);
}

static bool
check_measure_options(MeasureOptions *options, GError **error)
{
	options->settings = json_object();
	return settings_parse(options->settings, options->assignments, error) &&
		   host_options_check(&options->where, error) &&
		   (!options->budget_text ||
			text_to_seconds(options->budget_text, &options->budget, error));
}

bool
check_host(const MeasureOptions *options, GError **error)
{
	g_autoptr(json_t) capacity = host_options_capacity(&options->where, error);

	return capacity != NULL;
}

/*
 * GLib's own optional argument would take the next word, which may be a file.
 */
static char **
complete_options(char **argv)
{
	g_autoptr(GStrvBuilder) args = g_strv_builder_new();

	for (; *argv; argv++)
		g_strv_builder_add(args, streq(*argv, "--slurm") ? "--slurm=" : *argv);
	return g_strv_builder_end(args);
}

/* What follows the command's name, less the "--" that GLib may leave in. */
static char **
operands_of(char **args)
{
	g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
	bool separated = false;

	for (args++; *args; args++)
	{
		if (!separated && streq(*args, "--"))
			separated = true;
		else
			g_strv_builder_add(operands, *args);
	}
	return g_strv_builder_end(operands);
}

static void
refuse_option(GOptionContext *context, const GError *problem, GError **error)
{
	g_autofree char *unknown =
		text_capture("^Unknown option (--[^=]+)", problem->message);
	g_autofree char *help = g_option_context_get_help(context, FALSE, NULL);
	g_auto(GStrv) known =
		text_capture_all("(?m)^  (?:-\\S, )?(--[\\w-]+)", help);

	refuse(error, "%s", problem->message);
	text_suggest(error, unknown ? unknown : "", (const char *const *) known,
				 "add --help to see the options");
}

static void
print_help(const char *help)
{
	g_autoptr(GString) text = g_string_new(help);

	g_string_replace(text, "\u2026", "...", 0);
	print_text(text->str, NULL);
}

/* Finds a missing valgrind before anything is built. */
static bool
check_counter(const Syntax *syntax, GError **error)
{
	Method method = syntax->work->method;
	const MeasureOptions *measure = syntax->measure;
	bool is_remote = measure->where.host || measure->where.slurm;

	return method.kind != METHOD_COUNTS || is_remote ||
		   counter_choose(&method, error);
}

static bool
check_work(char **argv, const Syntax *syntax, GError **error)
{
	g_autoptr(json_t) extensions = NULL;

	g_assert(syntax->build && syntax->measure);
	if (!work_options_check(syntax->work, error) ||
		!check_counter(syntax, error) ||
		!(extensions = extensions_describe(syntax->build->extensions, error)))
		return false;
	syntax->work->record = work_record_new(argv);
	if (!syntax->work->screens)
		work_record_add_workloads(syntax->work->record, syntax->work->workloads,
								  syntax->measure->settings);
	return true;
}

char **
parse_arguments(char **argv, const Syntax *syntax, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autofree char *program = g_strconcat("pgdyno ", syntax->usage, NULL);
	g_autofree char *example =
		g_strdup_printf("Example:\n  %s\n", syntax->example);
	g_auto(GStrv) args = complete_options(argv);
	g_auto(GStrv) operands = NULL;
	g_autoptr(GError) problem = NULL;
	BuildSystem system;
	int count;

	g_set_prgname(program);

	/* In the C locale, GLib would print its ellipsis as a question mark. */
	g_set_print_handler(print_help);
	g_option_context_set_summary(context, syntax->summary);
	g_option_context_set_description(context, example);
	if (syntax->own_options)
		g_option_context_add_main_entries(context, syntax->own_options, NULL);
	if (syntax->sides)
		side_options_add(context, syntax->sides);
	if (syntax->work)
		work_options_add(context, syntax->work);
	if (syntax->work || syntax->sides)
		add_extension_option(context, syntax->build);
	if (syntax->measure)
		add_measure_options(context, syntax->measure);
	if (syntax->build)
		add_build_options(context, syntax->build);
	if (syntax->fetch)
		add_fetch_options(context, syntax->fetch);

	if (!g_option_context_parse_strv(context, &args, &problem))
	{
		refuse_option(context, problem, error);
		return NULL;
	}
	if (syntax->measure && syntax->build)
		syntax->measure->where.repo = syntax->build->repo;
	operands = operands_of(args);
	count = (int) g_strv_length(operands);
	if (count < syntax->min_args || count > syntax->max_args)
	{
		refuse(error, "too %s arguments",
			   count < syntax->min_args ? "few" : "many");
		error_hint(error, "usage: %s", program);
		error_hint(error, "example: %s", syntax->example);
	}
	else if ((!syntax->measure ||
			  check_measure_options(syntax->measure, error)) &&
			 (!syntax->build || build_system_parse(syntax->build->build_system,
												   &system, error)) &&
			 (!syntax->work || check_work(argv, syntax, error)))
		return g_steal_pointer(&operands);
	return NULL;
}

bool
parse_margin(const char *text, const Metric *metric, double *margin,
			 GError **error)
{
	char *rest;

	*margin = metric->flags & METRIC_COUNTED ? COUNT_MARGIN : TIME_MARGIN;
	if (!text)
		return true;
	*margin = g_ascii_strtod(text, &rest);
	return (*margin >= 0 && *margin < 100 && rest != text &&
			(!*rest || streq(rest, "%"))) ||
		   refuse(error,
				  "the margin \"%s\" is not a percentage from 0 to under 100",
				  text);
}

void
put_time_command(Experiment *experiment, const json_t *command)
{
	if (experiment->method.kind == METHOD_COUNTS)
		json_object_set_new(
			experiment->definition, "time_command",
			command_without(command, ARGV("--json"),
							ARGV("--metric", "--margin", "--budget")));
}

void
fetch_options_clear(FetchOptions *options)
{
	g_free(options->tarball);
}

void
build_options_clear(BuildOptions *options)
{
	fetch_options_clear(&options->fetch);
	g_strfreev(options->configure_args);
	g_strfreev(options->patches);
	g_strfreev(options->leave_out);
	g_strfreev(options->extensions);
	g_free(options->cflags);
	g_free(options->build_system);
	g_free(options->repo);
}

void
measure_options_clear(MeasureOptions *options)
{
	g_strfreev(options->assignments);
	g_free(options->budget_text);
	host_options_clear(&options->where);
	json_decref(options->settings);
}
