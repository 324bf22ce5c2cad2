/*
 * wait_shares.c
 *	  Where the sessions' time went, by the samples of their wait events.
 */
#include "report/wait_shares.h"

#include <math.h>

#include "collect/wait_tally.h"
#include "common/json.h"
#include "common/text.h"
#include "report/table.h"

#define SHOWN_STATES 10
#define LEAST_SHOWN_SHARE 0.005
#define DRAWN_STATES 6
#define SHOWN_BLOCKERS 3
#define QUERY_WIDTH 64

/* Of the time, what the samples may take before the report warns of it */
#define SLOW_ANSWERS 0.2

static double
share_of(const json_t *holder, const char *state)
{
	return json_number_value(
		json_object_get(json_object_get(holder, "shares"), state));
}

/* By their largest share on any side */
static json_t *
main_states(const json_t *sides)
{
	g_autoptr(json_t) largest = json_object();
	const char *state;
	json_t *sampled;
	json_t *share;
	size_t i;

	json_array_foreach(sides, i, sampled)
		json_object_foreach(json_object_get(sampled, "shares"), state, share)
		{
			if (json_number_value(share) >=
				fmax(json_number_at(largest, state), LEAST_SHOWN_SHARE))
				json_object_set(largest, state, share);
		}
	return json_largest_fields(largest, SHOWN_STATES);
}

/* Rounding the running sum makes the column add up to exactly 100%. */
static void
add_share(Table *table, double share, double *sum)
{
	table_printf(table, "%.1f%%",
				 (round(1000 * (*sum + share)) - round(1000 * *sum)) / 10);
	*sum += share;
}

static void
add_table(const json_t *sides, Writer *writer)
{
	g_autoptr(json_t) states = main_states(sides);
	g_autoptr(Table) table = table_new("lr");
	size_t count = json_array_size(sides);
	double sums[2] = {0};
	bool has_rest = false;
	const char *state;
	json_t *largest;

	table_head(table, count == 1 ? ARGV("sessions' time", "share")
								 : ARGV("sessions' time", "A", "B"));
	json_object_foreach(states, state, largest)
	{
		table_row(table, ARGV(state));
		for (size_t i = 0; i < count; i++)
			add_share(table, share_of(json_array_get(sides, i), state),
					  &sums[i]);
		if (count == 1)
			table_plot(table, PLOT_SHARE, &(double){json_number_value(largest)},
					   1);
	}
	for (size_t i = 0; i < count; i++)
		has_rest |= round(1000 * sums[i]) < 1000;
	if (has_rest)
		table_row(table, ARGV("other"));
	for (size_t i = 0; has_rest && i < count; i++)
		add_share(table, 1 - sums[i], &sums[i]);
	table_render(table, writer);
}

static void
add_method(const json_t *sides, Writer *writer)
{
	const json_t *first = json_array_get(sides, 0);
	g_autoptr(GString) text = g_string_new(NULL);
	double samples = INFINITY;
	double answering = 0;
	bool is_unsplit = false;
	bool is_connecting = false;
	bool is_without_clients = false;
	json_t *sampled;
	size_t i;

	json_array_foreach(sides, i, sampled)
	{
		samples = fmin(samples, json_number_at(sampled, "samples"));
		answering =
			fmax(answering, json_number_at(sampled, "answering_seconds") /
								json_number_at(sampled, "seconds"));
		is_without_clients |= json_flag_at(sampled, "without_clients");
		is_connecting |= json_flag_at(sampled, "connecting");
		is_unsplit |= share_of(sampled, NO_WAIT_EVENT) > 0;
	}
	g_string_printf(text,
					"These shares are sampled: pg_stat_activity was read "
					"%.0f time%s",
					samples, plural(samples));
	if (json_array_size(sides) == 1)
		g_string_append_printf(text,
							   " in %.3g s, and showed %.1f sessions at "
							   "work on average.",
							   json_number_at(first, "seconds"),
							   json_number_at(first, "session_seconds") /
								   json_number_at(first, "seconds"));
	else
		g_string_append(text, " or more on each side, while it ran alone.");

	/* Two standard errors of a share of a half, if all sessions move as one */
	g_string_append_printf(text,
						   " By chance a share can be off by up to about "
						   "%.0f points.",
						   ceil(100 / sqrt(samples)));
	g_string_append(text, " Parallel workers, background processes and idle "
						  "connections are not in the shares.");
	if (is_connecting)
		g_string_append(text, " New connections kept coming, and the time to "
							  "start their backends is not in them either.");
	if (is_without_clients)
		g_string_append(text,
						" With track_activities off, they also lack any wait "
						"for a client.");
	if (answering > SLOW_ANSWERS)
		g_string_append_printf(
			text,
			" The samples were held up for %.0f%% of the time, as when "
			"ProcArrayLock is contended, so the error may be larger.",
			100 * answering);
	if (is_unsplit)
		g_string_append(text, " The kernel's account of CPU time could not be "
							  "used, so \"" NO_WAIT_EVENT
							  "\" includes waiting for a CPU, and so may the "
							  "wait events.");
	paragraph(writer, "", "%s", text->str);
}

static void
add_query(Writer *writer, const char *lead, const char *query)
{
	g_autofree char *start = text_shorten(query, QUERY_WIDTH);

	paragraph(writer, lead, "%s", start);
}

static void
add_blocker(const json_t *group, const char *side, Writer *writer)
{
	const char *relation = json_text_at(group, "relation");
	const char *type = json_text_at(group, "blocker_type");
	const char *query = json_text_at(group, "blocker_query");
	const char *state = json_text_at(group, "blocker_state");

	paragraph(writer, "  ", "%s%s%s%s: %.1f%% of the time", side,
			  json_text_at(group, "event"), relation ? " on " : "",
			  relation ? relation : "", 100 * json_number_at(group, "share"));
	add_query(writer, "    waiter:  ", json_text_at(group, "query"));
	add_query(writer, "    blocker: ",
			  query && *query ? query
			  : type		  ? type
							  : "not known");
	if (state && !streq(state, "active"))
		paragraph(writer, "             ", "(its last statement; it was %s)",
				  state);
}

static void
add_blockers(const json_t *sides, Writer *writer)
{
	bool is_first = true;
	json_t *sampled;
	json_t *group;
	size_t i;
	size_t j;

	json_array_foreach(sides, i, sampled)
		json_array_foreach(json_object_get(sampled, "blockers"), j, group)
		{
			if (j >= SHOWN_BLOCKERS ||
				json_number_at(group, "share") < LEAST_SHOWN_SHARE)
				break;
			if (is_first)
			{
				writer_section(writer, NULL);
				paragraph(writer, "",
						  "Waits for heavyweight locks, from fewer samples. "
						  "The blocker is at the head of the queue, and may "
						  "have taken the lock in an earlier statement.");
			}
			is_first = false;
			add_blocker(group,
						json_array_size(sides) == 1 ? ""
						: i == 0					? "A: "
													: "B: ",
						writer);
		}
}

void
report_wait_shares(const json_t *sides, Writer *writer)
{
	json_t *sampled;
	size_t i;

	json_array_foreach(sides, i, sampled)
	{
		if (json_object_size(json_object_get(sampled, "shares")) == 0)
			return;
	}
	writer_section(writer, NULL);
	add_table(sides, writer);
	add_method(sides, writer);
	add_blockers(sides, writer);
}

/* Stacks one state on what "below" has for each period; NULL for the rest. */
static void
add_area(Chart *chart, const json_t *timeline, const char *state, double *below)
{
	json_t *period;
	size_t i;

	json_array_foreach(timeline, i, period)
	{
		double start = json_number_at(period, "start");
		double sessions = json_number_at(period, "sessions");
		double top =
			state ? below[i] + sessions * share_of(period, state) : sessions;

		chart_point(chart, start, top, below[i], top);
		chart_point(chart, start + json_number_at(period, "seconds"), top,
					below[i], top);
		below[i] = top;
	}
}

void
wait_shares_draw(const json_t *sampled, Charts *charts)
{
	const json_t *timeline = json_object_get(sampled, "timeline");
	json_t *shares = json_object_get(sampled, "shares");
	g_autoptr(json_t) states = json_largest_fields(shares, DRAWN_STATES);
	g_autoptr(Chart) chart =
		chart_new("Sessions at work, by what they did", SCALE_FROM_ZERO,
				  "seconds", SCALE_LINEAR);
	g_autofree double *below = g_new0(double, json_array_size(timeline) + 1);
	int colour = 0;
	const char *state;
	json_t *share;

	json_object_foreach(states, state, share)
	{
		chart_series(chart, state, STROKE_AREA, colour++);
		add_area(chart, timeline, state, below);
	}
	if (json_object_size(shares) > DRAWN_STATES)
	{
		chart_series(chart, "other", STROKE_AREA, colour);
		add_area(chart, timeline, NULL, below);
	}
	chart_draw(chart, charts);
}
