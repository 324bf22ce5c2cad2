/*
 * doctor.c
 *	  pgdyno doctor
 */
#include "admin/doctor.h"
#include "admin/noise.h"
#include "cmd/cmd.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "result/document.h"

#define DEFAULT_SECONDS 20

static void
add_noise(const json_t *noise, Writer *writer)
{
	bool is_loop = streq(json_text_at(noise, "basis"), "loop");

	writer_section(writer, NULL);
	paragraph(writer, "",
			  "To measure the noise, %s was compared with itself for %.0f "
			  "rounds. The speed ratio had a standard deviation of %.2g%% from "
			  "round to round.",
			  is_loop ? "a busy loop" : "a server running select-only",
			  json_number_at(noise, "rounds"),
			  100 * json_number_at(noise, "round_sd"));
	paragraph(
		writer, "",
		"With this noise, a 60 s comparison detects a change of about %.2g%% "
		"in 80%% of runs. %s",
		100 * json_number_at(noise, "resolvable"),
		is_loop
			? "A real server is noisier, so this is a lower bound. To measure "
			  "one, add --build dyno."
			: "Workloads that write, or that have many clients, are noisier.");
}

static bool
print_findings(const json_t *document, GError **error)
{
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);
	json_t *check;
	size_t i;

	json_array_foreach(json_object_get(document, "checks"), i, check)
	{
		g_autofree char *lead =
			g_strdup_printf("%-8s %-9s ", json_text_at(check, "status"),
							json_text_at(check, "name"));

		paragraph(writer, lead, "%s", json_text_at(check, "text"));
	}
	if (json_is_object(json_object_get(document, "noise")))
		add_noise(json_object_get(document, "noise"), writer);
	return print_text(writer->text->str, error);
}

static bool
has_problem(const json_t *checks)
{
	json_t *check;
	size_t i;

	json_array_foreach(checks, i, check)
	{
		if (streq(json_text_at(check, "status"), "problem"))
			return true;
	}
	return false;
}

static json_t *
measure(const char *spec, const BuildOptions *options, double seconds,
		GError **error)
{
	g_autoptr(Build) build =
		spec ? build_get(spec, options, error) : noise_find_build();

	return spec && !build ? NULL : noise_measure(build, seconds, error);
}

bool
cmd_doctor(char **argv, GError **error)
{
	g_auto(BuildOptions) build = {0};
	g_autofree char *spec = NULL;
	g_autofree char *budget = NULL;
	gboolean no_measure = FALSE;
	gboolean json = FALSE;
	const GOptionEntry options[] = {
		OPTION("build", FILENAME, &spec, "SPEC",
			   "The build to measure (default: a cached one)"),
		OPTION("budget", FILENAME, &budget, "TIME",
			   "How long to measure the noise (default: 20s)"),
		OPTION("no-measure", NONE, &no_measure, NULL,
			   "Run the checks, but do not measure the noise"),
		OPTION("json", NONE, &json, NULL, "Print the findings as JSON"),
		{0}};
	const Syntax syntax = {
		.usage = "doctor",
		.summary =
			"Checks that this machine can run pgdyno. Then measures its noise, "
			"and reports\nthe smallest change that a 60 s comparison detects.",
		.example = "pgdyno doctor",
		.own_options = options,
		.fetch = &build.fetch};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(json_t) document = NULL;
	double seconds = DEFAULT_SECONDS;
	bool usable;

	if (!args || (budget && !text_to_seconds(budget, &seconds, error)))
		return false;
	document =
		document_new(json_pack("{s:o, s:n}", "checks", doctor_run(), "noise"));
	usable = !has_problem(json_object_get(document, "checks"));
	if (!interrupt_check(error))
		return false;

	/* The checks are printed even if measuring fails: they may say why. */
	if (usable && !no_measure)
		json_object_set_new(document, "noise",
							measure(spec, &build, seconds, error));
	return (json ? print_json : print_findings)(document,
												*error ? NULL : error) &&
		   !*error &&
		   (usable || fail(error, "pgdyno cannot work here until each check "
								  "marked \"problem\" is fixed"));
}
