/*
 * gcov.c
 *	  Which of a series' lines the tests run.
 *
 * --enable-coverage would compile the whole tree anew, and would change which
 * warnings the compiler gives.  So the changed objects alone are compiled a
 * second time, once their warnings are known.
 */
#include "validate/gcov.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/sandbox.h"
#include "common/text.h"
#include "validate/dependencies.h"
#include "validate/ninja.h"

#define CUSTOM_MAKEFILE "src/Makefile.custom"

/* The second line turns off the check that libpq does not call exit(). */
#define COVERAGE_LINES "LDFLAGS += --coverage\nenable_coverage = yes\n"

/* A header that changes no function could bring in the whole tree for nothing.
 */
static json_t *
objects_to_instrument(const json_t *dependencies, const Coverage *coverage)
{
	json_t *all = json_object();
	const char *dir;
	json_t *objects;

	for (guint i = 0; i < coverage->files->len; i++)
	{
		const ChangedFile *file = coverage->files->pdata[i];
		const char *path = file->change->path;

		if (!file->changes_functions &&
			(file->lines->len == 0 || g_str_has_suffix(path, ".h")))
			continue;
		json_object_foreach(json_object_get(dependencies, path), dir, objects)
			for (size_t j = 0; j < json_array_size(objects); j++)
				json_append_at(all, dir,
							   json_incref(json_array_get(objects, j)));
	}
	return all;
}

static bool
rebuild_with_make(const BuildDirs *build_dirs, json_t *all, const char *flags,
				  const char *custom, GError **error)
{
	g_autofree char *makefile = path_join(build_dirs->tree, CUSTOM_MAKEFILE);
	const char *dir;
	json_t *objects;

	if (!file_write(makefile, custom, 0644, error))
		return false;
	json_object_foreach(all, dir, objects)
	{
		for (size_t i = 0; i < json_array_size(objects); i++)
		{
			g_autofree char *path =
				path_join(dir, json_string_value(json_array_get(objects, i)));

			unlink(path);
		}
		if (!dependencies_remake(build_dirs, dir, objects, flags, (Command){0},
								 error))
			return false;
	}
	return compile_world(build_dirs, error);
}

/* "own" is the tree's own custom makefile. */
static bool
rebuild(const BuildDirs *build_dirs, json_t *all, bool instrument,
		const char *own, GError **error)
{
	const char *flags = instrument ? "--coverage -Wno-error" : "";
	g_autofree char *custom =
		g_strconcat(instrument ? COVERAGE_LINES : "", own, NULL);

	if (build_dirs->system != BUILD_MESON)
		return rebuild_with_make(build_dirs, all, flags, custom, error);

	/* All of its objects are listed under the build directory. */
	return ninja_run_with_flags(
		build_dirs, json_object_iter_value(json_object_iter(all)), flags,
		instrument ? "--coverage" : "",
		(Command){.argv = ARGV("all", "testprep")}, error);
}

json_t *
gcov_instrument(const BuildDirs *build_dirs, const GPtrArray *changes,
				Coverage *coverage, GError **error)
{
	g_autoptr(json_t) dependencies = dependencies_find(build_dirs, changes);
	g_autoptr(json_t) objects = objects_to_instrument(dependencies, coverage);
	g_autofree char *makefile = path_join(build_dirs->tree, CUSTOM_MAKEFILE);
	g_autofree char *own = file_head(makefile);

	if (json_object_size(objects) == 0)
		return json_object();
	console_progress("compiling the changed files for gcov");
	if (rebuild(build_dirs, objects, true, own, NULL))
		return g_steal_pointer(&objects);
	coverage->tests_unchecked =
		g_strdup("the changed files do not build with --coverage");
	return interrupt_check(error) &&
				   rebuild(build_dirs, objects, false, own, error)
			   ? json_object()
			   : NULL;
}

static void
read_file_counts(const Coverage *coverage, const ChangedFile *file,
				 const json_t *lines)
{
	json_t *counted;
	size_t i;

	json_array_foreach(lines, i, counted)
	{
		int number =
			(int) json_integer_value(json_object_get(counted, "line_number"));
		bool has_run = json_number_at(counted, "count") > 0;
		ChangedLine *line = coverage_line(file, number);
		ChangedFunction *function =
			coverage_function(coverage, file->change->path,
							  c_source_function_at(file->source, number));

		if (function)
			function->is_tested |= has_run;
		if (!line)
			continue;
		line->is_testable = true;
		line->is_tested |= has_run;
	}
}

static bool
read_report(const char *tree, const char *dir, const char *text,
			const Coverage *coverage)
{
	g_autoptr(json_t) report = json_loads(text, 0, NULL);
	json_t *source;
	size_t i;

	json_array_foreach(json_object_get(report, "files"), i, source)
	{
		const char *name = json_text_at(source, "file");
		g_autofree char *linked =
			name ? g_canonicalize_filename(name, dir) : NULL;
		g_autofree char *path = linked ? realpath(linked, NULL) : NULL;
		const ChangedFile *file =
			path && g_str_has_prefix(path, tree) && path[strlen(tree)] == '/'
				? coverage_file(coverage, path + strlen(tree) + 1)
				: NULL;

		if (file)
			read_file_counts(coverage, file, json_object_get(source, "lines"));
	}
	return json_object_get(report, "files") != NULL;
}

/* The formats of gcc-14 need gcov-14. */
static char *
gcov_for(const char *compiler)
{
	g_autofree char *start =
		text_capture("(\\S*)gcc[\\d.-]*( -.*)?$", compiler);
	g_autofree char *end = text_capture("gcc([\\d.-]*)( -.*)?$", compiler);

	return g_strconcat(start ? start : "", "gcov", end, NULL);
}

bool
gcov_read(const BuildDirs *build_dirs, const char *compiler, json_t *objects,
		  Coverage *coverage, GError **error)
{
	g_autofree char *gcov = gcov_for(compiler);
	g_autofree char *tree = realpath(build_dirs->tree, NULL);
	g_autoptr(Account) account =
		sandbox_account(ARGV(build_dirs->writable_dir), NULL, NULL);
	g_auto(GStrv) env = command_plain_env();
	const char *dir;
	json_t *names;

	json_object_foreach(objects, dir, names)
		for (size_t i = 0;
			 !coverage->tests_unchecked && i < json_array_size(names); i++)
		{
			g_autofree char *text = NULL;
			Command command = {
				.argv = ARGV(gcov, "--json-format", "--stdout",
							 json_string_value(json_array_get(names, i))),
				.dir = dir,
				.env = env,
				.account = account};

			if (!tree || !account || !command_run(&command, &text, NULL) ||
				!read_report(tree, dir, text, coverage))
				coverage->tests_unchecked = g_strdup(
					"gcov could not read the counts; it needs GCC 9 or later");
		}
	return interrupt_check(error);
}
