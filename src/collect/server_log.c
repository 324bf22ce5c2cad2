/*
 * server_log.c
 *	  Checkpoints, vacuums and recovery, as a server's log tells of them.
 *
 * The log is the one source that is alike in all releases, and that says when.
 * The statistics views lag, and before 18 count checkpoints that were skipped.
 */
#include "collect/server_log.h"

#include <math.h>

#include "common/files.h"
#include "common/json.h"
#include "common/text.h"

/* A vacuum is logged as it ends, with its length some lines further on. */
#define EVENT_PATTERN                                                          \
	"^(\\S+ \\S+) UTC \\[\\d+\\] LOG:  (?:checkpoint (starting|complete)"      \
	"|automatic (?:aggressive )?vacuum (?s:.*?)elapsed: ([\\d.]+))"

/* Its pid, and then its CPU time for one table */
#define WORKER_PATTERN                                                         \
	"^\\S+ \\S+ UTC \\[(\\d+)\\] LOG:  automatic (?s:.*?)"                     \
	"CPU: user: ([\\d.]+) s, system: ([\\d.]+) s"

#define STAMPED_LINE "(?m)^(\\S+ \\S+) UTC \\[\\d+\\] LOG:  "

static double
seconds_from(const char *stamp, gint64 origin)
{
	g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
	g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(stamp, utc);

	return time ? (double) (g_date_time_to_unix(time) * G_USEC_PER_SEC +
							g_date_time_get_microsecond(time) - origin) /
					  G_USEC_PER_SEC
				: NAN;
}

json_t *
server_log_events_since(const char *log_path, gint64 origin)
{
	g_autofree char *log = file_peek(log_path);
	g_autoptr(GRegex) pattern =
		g_regex_new(EVENT_PATTERN, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	json_t *events = json_array();
	json_t *checkpoint = NULL;

	for (g_regex_match(pattern, log ? log : "", 0, &match);
		 g_match_info_matches(match); g_match_info_next(match, NULL))
	{
		g_auto(GStrv) parts = g_match_info_fetch_all(match);
		double time = seconds_from(parts[1], origin);

		if (isnan(time))
			continue;
		if (streq(parts[2], "starting"))
			json_array_append_new(
				events, checkpoint = json_pack("{s:s, s:f}", "event",
											   "checkpoint", "start", time));
		else if (streq(parts[2], "complete"))
			json_put_number(checkpoint, "end", time);
		else
			json_array_append_new(
				events,
				json_pack("{s:s, s:f, s:f}", "event", "vacuum", "start",
						  time - g_ascii_strtod(parts[3], NULL), "end", time));
	}
	for (size_t i = json_array_size(events); i-- > 0;)
		if (json_number_at(json_array_get(events, i), "end") < 0)
			json_array_remove(events, i);
	return events;
}

double
server_log_redo_seconds(const char *log_path)
{
	g_autofree char *log = file_peek(log_path);
	g_autofree char *start = text_capture(STAMPED_LINE "redo starts at", log);
	g_autofree char *end = text_capture(
		STAMPED_LINE "(?:redo done at|recovery stopping at restore point)",
		log);
	gint64 now = g_get_real_time();

	return start && end ? seconds_from(end, now) - seconds_from(start, now)
						: NAN;
}

char *
server_log_first_error(const char *log_path)
{
	g_autofree char *log = file_peek(log_path);

	return text_capture("(?m)\\b((?:ERROR|FATAL|PANIC):  .*|LOG:  .* was "
						"terminated by .*)$",
						log);
}

int
server_log_count_events(const json_t *events, const char *kind,
						const char *stage)
{
	int count = 0;
	json_t *event;
	size_t i;

	json_array_foreach(events, i, event)
		count += streq(json_text_at(event, "event"), kind) &&
				 json_number_at(event, "start") >= 0 &&
				 json_object_get(event, stage);
	return count;
}

double
server_log_past_workers(const char *log_path, const char *const *living)
{
	g_autofree char *log = file_peek(log_path);
	g_autoptr(GRegex) pattern =
		g_regex_new(WORKER_PATTERN, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	double seconds = 0;

	for (g_regex_match(pattern, log ? log : "", 0, &match);
		 g_match_info_matches(match); g_match_info_next(match, NULL))
	{
		g_auto(GStrv) parts = g_match_info_fetch_all(match);

		if (!g_strv_contains(living, parts[1]))
			seconds +=
				g_ascii_strtod(parts[2], NULL) + g_ascii_strtod(parts[3], NULL);
	}
	return seconds;
}
