/*
 * meson_tests.c
 *	  Running upstream's tests with "meson test", and reading its log.
 *
 * To meson, a test is a TAP file, or a whole run of pg_regress.  Results are
 * named as under make instead: by their source directory, and then by the TAP
 * file or the SQL script.
 */
#include "validate/meson_tests.h"

#include "build/meson.h"
#include "common/console.h"
#include "common/files.h"
#include "common/json.h"
#include "common/text.h"

#define LOG_NAME "pgdyno-tests"
#define RECENT_LINES 8

/* What the command of one of meson's tests says of it */
typedef struct Test
{
	char *suite;	  /* NULL for one that installs what the others need */
	char *tap_file;	  /* as "t/NAME.pl"; NULL for pg_regress */
	char *output_dir; /* in the tree */
} Test;

static void
test_clear(Test *test)
{
	g_free(test->suite);
	g_free(test->tap_file);
	g_free(test->output_dir);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Test, test_clear)

static const char *
option_of(const json_t *command, const char *option)
{
	for (size_t i = 0; i < json_array_size(command); i++)
		if (streq(json_string_value(json_array_get(command, i)), option))
			return json_string_value(json_array_get(command, i + 1));
	return NULL;
}

/* The command comes from the sandbox, so no path of it may lead elsewhere. */
static Test
test_of(const json_t *command)
{
	const char *group = option_of(command, "--testgroup");
	const char *name = option_of(command, "--testname");
	const char *source = option_of(command, "--srcdir");
	const char *build = option_of(command, "--basedir");
	g_autofree char *top = text_capture("^(.*/)" MESON_DIR "$", build);
	Test test = {0};

	if (!group || !name || !source || !top || !g_str_has_prefix(source, top) ||
		strstr(group, "..") || strstr(name, ".."))
		return test;
	test.suite = g_strdup(source + strlen(top));
	test.tap_file = text_capture("/(t/[^/]+\\.pl)$",
								 json_string_value(json_array_get(
									 command, json_array_size(command) - 1)));
	test.output_dir = path_join(MESON_DIR, "testrun", group, name);
	return test;
}

static json_t *
list_tests(const BuildDirs *build_dirs)
{
	g_autofree char *path =
		path_join(build_dirs->tree, MESON_DIR, "meson-info/intro-tests.json");
	g_autofree char *text = file_head(path);

	return text ? json_loads(text, 0, NULL) : NULL;
}

static bool
is_left_out(const Test *test, const json_t *left_out)
{
	g_autofree char *path = path_join(test->suite, test->tap_file);

	return json_has_string(left_out, path);
}

/* Those named "-running" are for a server that the user has started. */
static void
add_test_names(const BuildDirs *build_dirs, const char *suite,
			   const json_t *left_out, GPtrArray *argv)
{
	g_autoptr(json_t) tests = list_tests(build_dirs);
	json_t *listed;
	size_t i;

	json_array_foreach(tests, i, listed)
	{
		g_auto(Test) test = test_of(json_object_get(listed, "cmd"));
		const char *name = json_text_at(listed, "name");

		if (!test.suite || (!text_matches("-running/", name) &&
							(!suite || streq(suite, test.suite)) &&
							!is_left_out(&test, left_out)))
			strlist_add(argv, ARGV(name));
	}
}

static void
read_result(const json_t *entry, CheckOutput *output)
{
	g_auto(Test) test = test_of(json_object_get(entry, "command"));
	const json_t *failures = json_object_get(output->tests, "failures");
	size_t known = json_array_size(failures);
	const char *result = json_text_at(entry, "result");
	const char *said = json_text_at(entry, "stdout");
	g_autofree char *all =
		g_strconcat(said ? said : "", json_text_at(entry, "stderr"), NULL);
	g_autofree char *recent = text_last_lines(all, RECENT_LINES);
	g_auto(GStrv) lines = text_capture_all("(?m)^((?:not )?ok .*)", said);

	strlist_add(output->dirs, ARGV(test.suite ? test.suite : "."));
	if (test.suite && !test.tap_file)
	{
		json_put_flag(json_object_at(output->places, test.suite),
					  test.output_dir, true);
		for (char **line = lines; *line; line++)
			check_output_line(*line, output);
	}
	if (streq(result, "SKIP"))
		check_output_add_skip(output,
							  test.tap_file ? test.tap_file : MESON_FAILURE);
	else if (test.tap_file && streq(result, "OK"))
		check_output_add_pass(output, test.tap_file);
	else if (test.tap_file)
		check_output_add_failure(output, test.tap_file, NULL);
	else if (!streq(result, "OK") && json_array_size(failures) == known)
		check_output_add_failure(output, MESON_FAILURE, recent);
	g_ptr_array_set_size(output->dirs, 0);
}

void
meson_tests_read_log(const char *log, CheckOutput *output)
{
	g_auto(GStrv) lines = g_strsplit(log, "\n", -1);

	for (char **line = lines; *line; line++)
	{
		g_autoptr(json_t) entry = json_loads(*line, JSON_ALLOW_NUL, NULL);

		if (json_is_object(entry))
			read_result(entry, output);
	}
}

/* Some releases of meson add the name of the test set-up to the log's. */
static void
take_logs(const BuildDirs *build_dirs, CheckOutput *output)
{
	g_autofree char *dir = path_join(build_dirs->tree, MESON_DIR, "meson-logs");
	g_autoptr(GPtrArray) names = dir_list(dir);

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *path = path_join(dir, names->pdata[i]);
		g_autofree char *log =
			text_matches("^" LOG_NAME ".*\\.json$", names->pdata[i])
				? file_head(path)
				: NULL;

		if (!log)
			continue;
		meson_tests_read_log(log, output);
		unlink(path);
	}
}

static void
show_progress(const char *line, void *arg)
{
	g_autofree char *done = text_capture("^ *(\\d+/\\d+) ", line);

	if (done)
		console_progress("testing: %s of meson's tests done", done);
}

static GPtrArray *
test_command(const char *const *args)
{
	GPtrArray *argv = strlist_new(
		ARGV("meson", "test", "-C", MESON_DIR, "--timeout-multiplier=0"));

	strlist_printf(argv, "--num-processes=%d", cpu_count());
	strlist_add(argv, args);
	return argv;
}

/* A rebuild would undo what was compiled for gcov. */
bool
meson_tests_run(const BuildDirs *build_dirs, const char *suite, double timeout,
				CheckOutput *output, GError **error)
{
	g_autoptr(GPtrArray) argv =
		test_command(ARGV("--no-rebuild", "--logbase", LOG_NAME, "--"));
	guint options = argv->len;
	bool success;

	add_test_names(build_dirs, suite,
				   json_object_get(output->tests, "left_out"), argv);
	if (argv->len == options)
		return fail(error, "meson lists no tests");
	success = build_dirs_run(build_dirs,
							 (Command){.argv = strlist_vector(argv),
									   .timeout = timeout,
									   .on_line = show_progress},
							 error);
	take_logs(build_dirs, output);
	return success;
}

char *
meson_tests_run_sql(const BuildDirs *build_dirs, const char *suite,
					const char *config, double timeout)
{
	g_autoptr(json_t) tests = list_tests(build_dirs);
	g_autofree char *quoted = g_shell_quote(config);
	g_autofree char *more =
		g_strconcat("--test-args=--temp-config=", quoted, NULL);
	json_t *listed;
	size_t i;

	json_array_foreach(tests, i, listed)
	{
		g_auto(Test) test = test_of(json_object_get(listed, "cmd"));
		const char *name = json_text_at(listed, "name");
		g_autoptr(GPtrArray) set_up = test_command(ARGV("--suite", "setup"));
		g_autoptr(GPtrArray) run = test_command(ARGV(more, "--", name));

		if (!streq(test.suite, suite) ||
			!text_matches("(?<!-running)/regress$", name))
			continue;
		build_dirs_run(
			build_dirs,
			(Command){.argv = strlist_vector(set_up), .timeout = timeout},
			NULL);
		build_dirs_run(
			build_dirs,
			(Command){.argv = strlist_vector(run), .timeout = timeout}, NULL);
		return g_steal_pointer(&test.output_dir);
	}
	return NULL;
}
