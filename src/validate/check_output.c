/*
 * check_output.c
 *	  What the output and the logs of "make check" say.
 *
 * A suite is a directory.  make says which one it is in, and keeps the output
 * of each together.
 */
#include "validate/check_output.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"

#define RECENT_LINES 8
#define LONGEST_DIFF 65536

#define CRASH                                                                  \
	"(?m)(TRAP: .*|PANIC: .*|\\w+ \\w+ \\(PID \\d+\\) was terminated by "      \
	"signal.*|Failed process was running: .*|child process was terminated by " \
	"signal.*)"

/*
 * pg_regress from 16 on, pg_regress before, and prove.  prove's summary also
 * lists a file that passed, if one of its TODO tests did.
 */
#define PASSED                                                                 \
	"(?|^ok \\d+ +[-+] (\\S+) +\\d+ ms|^(?:test|    ) (\\S+) +\\.\\.\\. "      \
	"ok|^(t/\\S+) \\.+ ok)"
#define FAILED                                                                 \
	"(?|^not ok \\d+ +[-+] (\\S+) +\\d+ ms|^(?:test|    ) (\\S+) +\\.\\.\\. "  \
	".*FAILED|^(t/\\S+) +\\(Wstat: (?!0 .*Failed: 0\\)))"
#define SKIPPED "^(t/\\S+) \\.+ skipped: "

static const char *
current_suite(const CheckOutput *output)
{
	return output->dirs->len > 0 ? output->dirs->pdata[output->dirs->len - 1]
								 : ".";
}

static void
show_progress(CheckOutput *output)
{
	g_autofree char *left = NULL;

	if (output->count++ == 0)
		output->started = clock_seconds();
	left = text_duration((clock_seconds() - output->started) / output->count *
						 MAX(output->expected - output->count, 0));
	console_progress("testing %s: %d of about %d tests done, about %s to go",
					 current_suite(output), output->count, output->expected,
					 left);
}

static void
count_test(CheckOutput *output, const char *outcome)
{
	json_t *suites = json_object_get(output->tests, "suites");
	const char *name = current_suite(output);

	if (!json_object_get(suites, name))
		json_object_set_new(suites, name,
							json_pack("{s:i, s:i}", "passed", 0, "failed", 0));
	json_add_number(json_object_get(suites, name), outcome, 1);
	show_progress(output);
}

static json_t *
name_test(const CheckOutput *output, const char *name)
{
	json_t *test = json_object();

	json_put_text(test, "suite", current_suite(output));
	json_put_text(test, "name", name);
	return test;
}

void
check_output_add_pass(CheckOutput *output, const char *name)
{
	json_array_append_new(output->passes, name_test(output, name));
	count_test(output, "passed");
}

void
check_output_add_skip(const CheckOutput *output, const char *name)
{
	json_append_at(output->tests, "skipped", name_test(output, name));
}

void
check_output_add_failure(CheckOutput *output, const char *name,
						 const char *diff)
{
	json_t *failure = name_test(output, name);

	json_put_text(failure, "diff", diff);
	json_array_append_new(json_object_get(output->tests, "failures"), failure);
	count_test(output, "failed");
}

static bool
has_failure_within(const CheckOutput *output, const char *dir)
{
	g_autofree char *inside = g_strconcat(dir, "/", NULL);
	json_t *failure;
	size_t i;

	json_array_foreach(json_object_get(output->tests, "failures"), i, failure)
	{
		const char *suite = json_text_at(failure, "suite");

		if (streq(dir, ".") || streq(suite, dir) ||
			g_str_has_prefix(suite, inside))
			return true;
	}
	return false;
}

void
check_output_line(const char *raw, void *arg)
{
	CheckOutput *output = arg;
	g_autofree char *line = g_utf8_make_valid(raw, -1);
	g_autofree char *dir =
		text_capture("^make\\S*: Entering directory '(.*)'$", line);
	g_autofree char *passed = text_capture(PASSED, line);
	g_autofree char *failed = text_capture(FAILED, line);
	g_autofree char *skipped = text_capture(SKIPPED, line);
	g_autofree char *recent = NULL;
	size_t top = strlen(output->tree);

	if (dir)
		strlist_add(output->dirs,
					ARGV(strlen(dir) > top ? dir + top + 1 : "."));
	else if (text_matches("^make\\S*: Leaving directory", line))
		g_ptr_array_set_size(output->dirs, MAX((int) output->dirs->len - 1, 0));
	else if (passed)
		check_output_add_pass(output, passed);
	else if (skipped)
		check_output_add_skip(output, skipped);
	else if (failed)
		check_output_add_failure(output, failed, NULL);
	else if (!text_matches("^make\\S*: \\*\\*\\* \\[", line))
	{
		recent = text_last_lines(
			g_string_append(g_string_append_c(output->recent, '\n'), line)->str,
			RECENT_LINES);
		g_string_assign(output->recent, recent);
	}
	else if (!has_failure_within(output, current_suite(output)))
		check_output_add_failure(output, MAKE_FAILURE, output->recent->str);
}

char *
check_output_diff(const char *all, const char *test)
{
	g_autofree char *mark = g_strdup_printf("/results/%s.out", test);
	const char *header = strstr(all, mark);
	const char *start = header ? strstr(header, "\n@@ ") : NULL;
	const char *end = start ? strstr(start, "\ndiff ") : NULL;

	return start ? g_strndup(start + 1, MIN(end ? end - start : LONGEST_DIFF,
											LONGEST_DIFF))
				 : NULL;
}

char **
check_output_crash(const char *log)
{
	return text_capture_all(CRASH, log);
}
