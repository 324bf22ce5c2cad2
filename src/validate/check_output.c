/*
 * check_output.c
 *	  What the output and the logs of "make check" say.
 *
 * A suite is a directory.  make says which one it is in, and keeps the output
 * of each together.
 */
#include "validate/check_output.h"

#include "common/command.h"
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
current_suite(const Reading *reading)
{
	return reading->dirs->len > 0 ? reading->dirs->pdata[reading->dirs->len - 1]
								  : ".";
}

static void
show_progress(Reading *reading)
{
	g_autofree char *left = NULL;

	if (reading->count++ == 0)
		reading->started = clock_seconds();
	left = text_duration((clock_seconds() - reading->started) / reading->count *
						 MAX(reading->expected - reading->count, 0));
	console_progress(
		"testing %s: %d of about %d done, and %s to go at this pace",
		current_suite(reading), reading->count, reading->expected, left);
}

static void
count_test(Reading *reading, const char *outcome)
{
	json_t *suites = json_object_get(reading->tests, "suites");
	const char *name = current_suite(reading);

	if (!json_object_get(suites, name))
		json_object_set_new(suites, name,
							json_pack("{s:i, s:i}", "passed", 0, "failed", 0));
	json_add_number(json_object_get(suites, name), outcome, 1);
	show_progress(reading);
}

static json_t *
name_test(const Reading *reading, const char *name)
{
	json_t *test = json_object();

	json_put_text(test, "suite", current_suite(reading));
	json_put_text(test, "name", name);
	return test;
}

void
reading_add_failure(Reading *reading, const char *name, const char *output)
{
	json_t *failure = name_test(reading, name);

	json_put_text(failure, "diff", output);
	json_array_append_new(json_object_get(reading->tests, "failures"), failure);
	count_test(reading, "failed");
}

static bool
has_failure_within(const Reading *reading, const char *dir)
{
	g_autofree char *inside = g_strconcat(dir, "/", NULL);
	json_t *failure;
	size_t i;

	json_array_foreach(json_object_get(reading->tests, "failures"), i, failure)
	{
		const char *suite = json_text_at(failure, "suite");

		if (streq(dir, ".") || streq(suite, dir) ||
			g_str_has_prefix(suite, inside))
			return true;
	}
	return false;
}

void
reading_line(const char *raw, void *arg)
{
	Reading *reading = arg;
	g_autofree char *line = g_utf8_make_valid(raw, -1);
	g_autofree char *dir =
		text_capture("^make\\S*: Entering directory '(.*)'$", line);
	g_autofree char *passed = text_capture(PASSED, line);
	g_autofree char *failed = text_capture(FAILED, line);
	g_autofree char *skipped = text_capture(SKIPPED, line);
	g_autofree char *recent = NULL;
	size_t top = strlen(reading->tree);

	if (dir)
		args_add(reading->dirs, ARGV(strlen(dir) > top ? dir + top + 1 : "."));
	else if (text_matches("^make\\S*: Leaving directory", line))
		g_ptr_array_set_size(reading->dirs,
							 MAX((int) reading->dirs->len - 1, 0));
	else if (passed)
	{
		json_array_append_new(reading->passes, name_test(reading, passed));
		count_test(reading, "passed");
	}
	else if (skipped)
		json_append_at(reading->tests, "skipped", name_test(reading, skipped));
	else if (failed)
		reading_add_failure(reading, failed, NULL);
	else if (!text_matches("^make\\S*: \\*\\*\\* \\[", line))
	{
		recent = text_last_lines(
			g_string_append(g_string_append_c(reading->recent, '\n'), line)
				->str,
			RECENT_LINES);
		g_string_assign(reading->recent, recent);
	}
	else if (!has_failure_within(reading, current_suite(reading)))
		reading_add_failure(reading, "(make)", reading->recent->str);
}

char *
reading_diff(const char *all, const char *test)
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
reading_crash(const char *log)
{
	return text_capture_all(CRASH, log);
}
