/*
 * environment.c
 *	  All but the commit that can change a track's counts and times.
 */
#include "track/environment.h"

#include "build/extension.h"
#include "common/command.h"
#include "common/text.h"
#include "config.h"
#include "store/machine.h"

static char *
digest_of(const TrackedWork *work)
{
	const Workload *workload = work->workload;
	const GArray *steps = workload->program->steps;
	g_autofree char *sql = workload_digest(workload);
	g_autoptr(json_t) inputs = json_pack(
		"[s, O, O, i, i, b]", sql, workload->settings, workload->variables,
		workload->protocol, work->clients, workload->is_job);

	for (guint i = 0; i < steps->len; i++)
	{
		const char *path = g_array_index(steps, Step, i).copy_file;
		g_autofree char *listing = path ? tree_listing(path) : NULL;

		if (listing)
			json_array_append_new(inputs, json_from_bytes(listing));
	}
	return json_sha256(inputs, JSON_SORT_KEYS);
}

static json_t *
describe_workloads(const Track *track)
{
	json_t *workloads = json_object();

	for (guint i = 0; i < track->work->len; i++)
	{
		const TrackedWork *work = track->work->pdata[i];
		g_autofree char *digest = digest_of(work);
		json_t *record = json_object_at(workloads, work->name);

		json_put_text(record, "digest", digest);
		json_put_text(record, "area", work->workload->area);
		json_put_text(record, "title", work->workload->title);
		json_object_set(record, "options", work->options);
		json_put_flag(record, "counted", work->is_counted);
		json_put_flag(record, "timed", work->is_timed);
	}
	return workloads;
}

/* An upgrade puts a new file in its place. */
static void
add_library(json_t *libraries, const char *path)
{
	struct stat status = {0};

	stat(path, &status);
	json_object_set_new(libraries, path,
						json_sprintf("%jd %jd", (intmax_t) status.st_size,
									 (intmax_t) status.st_mtime));
}

void
environment_note_libraries(json_t *environment, const Build *build)
{
	g_autofree char *postgres = build_program(build, "postgres");
	g_autofree char *valgrind = g_find_program_in_path("valgrind");
	g_autofree char *loaded = command_ask(ARGV("ldd", postgres));
	g_auto(GStrv) paths = text_capture_all("=> (/.*) \\(0x", loaded);
	json_t *libraries = json_object();

	for (char **path = paths; *path; path++)
		if (!g_str_has_prefix(*path, build->prefix))
			add_library(libraries, *path);
	if (valgrind)
		add_library(libraries, valgrind);
	json_object_set_new(environment, "libraries", libraries);
}

static json_t *
describe_libraries(const Journal *journal)
{
	const Stretch *stretch = journal_last_stretch(journal);
	json_t *libraries = json_object();
	const char *path;
	json_t *state;

	json_object_foreach(
		stretch ? json_object_get(entry_get(stretch->entry, environment),
								  "libraries")
				: NULL,
		path, state)
		add_library(libraries, path);
	return libraries;
}

json_t *
environment_describe(const Tracker *tracker, GError **error)
{
	const BuildOptions *options = tracker->track->build;
	g_autofree char *home = home_dir(".", error);
	g_autoptr(BuildConfig) config = NULL;
	json_t *extensions;
	BuildSystem system;

	if (!home || !build_system_parse(options->build_system, &system, error) ||
		!(config = build_config_for_tree(system, options, error)) ||
		!(extensions = extensions_describe(options->extensions, error)))
		return NULL;
	return json_pack(
		"{s:O?, s:[O, o], s:o, s:o, s:s, s:o}", "compiler",
		json_object_get(config->description, "compiler"), "build",
		config->description, extensions, "machine", machine_describe(home),
		"libraries", describe_libraries(tracker->journal), "pgdyno",
		PGDYNO_SOURCE, "workloads", describe_workloads(tracker->track));
}

static bool
differs(const json_t *old, const json_t *now, const char *key)
{
	return json_object_get(old, key) != json_object_get(now, key) &&
		   !json_equal(json_object_get(old, key), json_object_get(now, key));
}

/* Their titles, and the words that name them, change no count. */
static bool
workloads_differ(const json_t *old, json_t *now)
{
	const char *name;
	json_t *workload;

	json_object_foreach(now, name, workload)
		for (const char *const *key = ARGV("digest", "counted", "timed"); *key;
			 key++)
			if (differs(json_object_get(old, name), workload, *key))
				return true;
	return json_object_size(old) != json_object_size(now);
}

json_t *
environment_differences(const json_t *old, const json_t *now)
{
	const json_t *old_machine = json_object_get(old, "machine");
	const json_t *machine = json_object_get(now, "machine");
	json_t *words = json_array();

	if (differs(old, now, "compiler"))
		json_append_printf(words, "compiler");
	else if (differs(old, now, "build"))
		json_append_printf(words, "build's flags, patches or extensions");
	if (differs(old_machine, machine, "kernel"))
		json_append_printf(words, "kernel");
	else if (!machines_are_alike(old_machine, machine))
		json_append_printf(words, "machine");
	if (differs(old, now, "libraries"))
		json_append_printf(words, "system's libraries");
	if (differs(old, now, "pgdyno"))
		json_append_printf(words, "version of pgdyno");
	if (workloads_differ(json_object_get(old, "workloads"),
						 json_object_get(now, "workloads")))
		json_append_printf(words, "workloads");
	return words;
}
