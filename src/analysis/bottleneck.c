/*
 * bottleneck.c
 *	  Naming what holds a server's sessions back, from their wait events.
 *
 * One cause can show as several events.  A hot row, say, has one session
 * waiting for a transaction and the rest for a tuple lock.  So the events are
 * grouped by cause before they are ranked.
 */
#include "analysis/bottleneck.h"

#include "collect/wait_tally.h"
#include "common/json.h"
#include "common/text.h"

#define LOCK_EVENTS                                                            \
	"^(Lock|LWLock|BufferPin|Buffer):|:(.*GroupUpdate|SpinDelay)$"
#define ROW_LOCK_EVENTS "^Lock:(transactionid|tuple)$"

/* Shares of the sessions' time */
#define MOSTLY_CLIENTS (2.0 / 3)
#define NEGLIGIBLE_LOCKS 0.05
#define WORTH_NAMING 0.1
#define SHOWN_EVENT 0.03

/* A blocker waits too, but those that it blocks are what the user is after. */
#define LOCK_HEAD_START 0.05

/* Of the time that is not the clients' */
#define LEADING (1.0 / 3)

#define STATEMENT_WIDTH 40
#define NOTABLE_FULL_BUFFERS_PER_SECOND 10

/* Versions differ in the letter case of some events. */
static const struct
{
	const char *cause;
	const char *events;
	const char *subject;
	const char *activity;
} known_causes[] = {
	{"cpu", "^(" ON_CPU "|" AWAITING_CPU ")$", "the CPU",
	 "on a CPU or waiting for one"},
	{"cpu", "^" NO_WAIT_EVENT "$", "probably the CPU", "with no wait event"},
	{"sleep", "^" UNREPORTED_SLEEP "$", "a sleep that has no wait event",
	 UNREPORTED_SLEEP},
	{"client", "^Client:", "the clients", "waiting for their clients"},
	{"row locks", ROW_LOCK_EVENTS, "row locks", "waiting for row locks"},
	{"page locks", "^LWLock:BufferContent$", "page locks",
	 "waiting for page locks"},
	{"ProcArrayLock", "(?i)^(LWLock:ProcArray|IPC:ProcArrayGroupUpdate)$",
	 "ProcArrayLock", "waiting for ProcArrayLock"},
	{"wal",
	 "(?i)^(LWLock:WAL(Write|Insert|BufMapping)|IO:WAL(Sync|Write|Init.*))$",
	 "the WAL", "waiting to insert, write or flush WAL"},
	{"reads",
	 "(?i)^(IO:(DataFile(Read|Prefetch)|AioIo.*)|(IPC|LWLock):BufferIO)$",
	 "reading data files", "waiting for reads"},
};

/* Any other event is a cause of its own. */
static json_t *
new_cause(const char *event)
{
	g_autofree char *lwlock = text_capture("^LWLock:(.*)", event);
	g_autofree char *subject = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(known_causes); i++)
		if (text_matches(known_causes[i].events, event))
			return json_pack("{s:s, s:s, s:s}", "cause", known_causes[i].cause,
							 "subject", known_causes[i].subject, "activity",
							 known_causes[i].activity);
	subject =
		g_strconcat(lwlock							   ? "the LWLock "
					: g_str_has_prefix(event, "Lock:") ? "the heavyweight lock "
													   : "the wait event ",
					lwlock ? lwlock : event, NULL);
	return json_pack("{s:s, s:s, s:s+}", "cause", event, "subject", subject,
					 "activity", "waiting in ", event);
}

/* Each has its "share", the part of that in "locks", and its "events". */
static json_t *
rank_causes(json_t *shares)
{
	g_autoptr(json_t) by_name = json_object();
	g_autoptr(json_t) causes = json_array();
	const char *event;
	json_t *share;
	json_t *cause;

	json_object_foreach(shares, event, share)
	{
		g_autoptr(json_t) fresh = new_cause(event);
		const char *name = json_text_at(fresh, "cause");

		if (!json_object_get(by_name, name))
			json_object_set(by_name, name, fresh);
		cause = json_object_get(by_name, name);
		json_add_number(cause, "share", json_number_value(share));
		json_add_number(
			cause, "locks",
			text_matches(LOCK_EVENTS, event) ? json_number_value(share) : 0);
		json_object_set(json_object_at(cause, "events"), event, share);
	}
	json_object_foreach(by_name, event, cause)
	{
		json_put_number(
			cause, "rank",
			json_number_at(cause, "share") +
				MIN(json_number_at(cause, "locks") / 4, LOCK_HEAD_START));
		json_array_append(causes, cause);
	}
	return json_largest(causes, "rank", json_array_size(causes));
}

static bool
is_cause(const json_t *cause, const char *name)
{
	return streq(json_text_at(cause, "cause"), name);
}

/* The value of "key" that most of a heavyweight lock's waits have, or NULL */
static const char *
mostly(const json_t *cause, const json_t *blockers, const char *key)
{
	g_autoptr(json_t) shares = json_object();
	json_t *group;
	size_t i;

	json_array_foreach(blockers, i, group)
	{
		const char *value = json_text_at(group, key);

		if (!value || !json_object_get(json_object_get(cause, "events"),
									   json_text_at(group, "event")))
			continue;
		json_add_number(shares, value, json_number_at(group, "share"));
		if (json_number_at(shares, value) > json_number_at(cause, "share") / 2)
			return value;
	}
	return NULL;
}

static void
add_place(GString *text, const json_t *cause, const json_t *blockers)
{
	const char *relation = mostly(cause, blockers, "relation");
	const char *statement = mostly(cause, blockers, "statement");
	g_autofree char *start =
		statement ? text_shorten(statement, STATEMENT_WIDTH) : NULL;

	if (relation)
		g_string_append_printf(text, ", mostly on %s", relation);
	else if (start)
		g_string_append_printf(text, ", mostly in \"%s\"", start);
}

static void
add_hot_relation(GString *text, const json_t *relation)
{
	if (json_text_at(relation, "relation") &&
		json_number_at(relation, "share") > 0.5)
		g_string_append_printf(text, ", mostly on the %s %s",
							   json_text_at(relation, "kind"),
							   json_text_at(relation, "relation"));
}

static void
add_events(GString *text, const json_t *cause)
{
	const char *joint = " (";
	const char *event;
	json_t *share;

	json_object_foreach(json_object_get(cause, "events"), event, share)
	{
		if (!strchr(event, ':') || is_cause(cause, event) ||
			json_number_value(share) < SHOWN_EVENT)
			continue;
		g_string_append_printf(text, "%s%s", joint, event);
		joint = ", ";
	}
	if (*joint == ',')
		g_string_append_c(text, ')');
}

static void
add_opening(GString *text, const json_t *lead, double locks, double clients,
			const json_t *sampled, const json_t *relations)
{
	/* Without the kernel's account, that may be a wait for a CPU. */
	if (is_cause(lead, "client") &&
		!json_object_get(json_object_get(sampled, "shares"), ON_CPU))
	{
		g_string_append(text, locks < NEGLIGIBLE_LOCKS
								  ? "Locks are not the bottleneck"
								  : "No one bottleneck stands out");
		return;
	}
	if (is_cause(lead, "client"))
	{
		g_string_append(text, locks < NEGLIGIBLE_LOCKS
								  ? "The bottleneck is the clients, not locks"
								  : "The bottleneck is the clients");
		return;
	}
	if (json_number_at(lead, "share") < LEADING * (1 - clients))
	{
		g_string_append(text, "No one bottleneck stands out");
		return;
	}
	g_string_append_printf(text, "The bottleneck is %s",
						   json_text_at(lead, "subject"));
	add_place(text, lead, json_object_get(sampled, "blockers"));
	if (is_cause(lead, "page locks"))
		add_hot_relation(text, json_array_get(relations, 0));

	/* The process that they wait for, such as a worker, may wait for a lock. */
	if (locks < NEGLIGIBLE_LOCKS && json_number_at(lead, "locks") == 0 &&
		!text_matches("^IPC:", json_text_at(lead, "cause")))
		g_string_append(text, ", not locks");
}

static void
add_full_buffers(GString *text, const json_t *sampled)
{
	double full = json_number_at(sampled, "wal_buffers_full");
	g_autofree char *count = text_number(full);

	if (full >=
		NOTABLE_FULL_BUFFERS_PER_SECOND * json_number_at(sampled, "seconds"))
		g_string_append_printf(text, "; the WAL buffers were full %s times",
							   count);
}

/* What the samples showed before that says nothing of what followed. */
static json_t *
unanswered(const json_t *sampled)
{
	return json_pack(
		"{s:n, s:n, s:o}", "cause", "share", "text",
		json_sprintf("The server stopped answering after %.1f s, as it does "
					 "while ProcArrayLock is held, so the last %.1f s were not "
					 "sampled.",
					 json_number_at(sampled, "seconds"),
					 json_number_at(sampled, "unanswered_seconds")));
}

json_t *
bottleneck_of(const json_t *sampled, const json_t *relations)
{
	g_autoptr(json_t) causes = rank_causes(json_object_get(sampled, "shares"));
	g_autoptr(GString) text = g_string_new(NULL);
	const json_t *lead = json_array_get(causes, 0);
	const json_t *next = json_array_get(causes, 1);
	double locks = 0;
	double clients = 0;
	json_t *bottleneck;
	json_t *cause;
	size_t i;

	if (json_number_at(sampled, "unanswered_seconds") > 0)
		return unanswered(sampled);
	if (!lead)
		return json_pack("{s:n, s:n, s:s}", "cause", "share", "text",
						 "No session was seen at work, so there is no "
						 "bottleneck to name.");
	json_array_foreach(causes, i, cause)
	{
		locks += json_number_at(cause, "locks");
		clients +=
			is_cause(cause, "client") ? json_number_at(cause, "share") : 0;
	}

	/* A session waits for its client after every statement, even at its best.
	 */
	if (next && is_cause(lead, "client") &&
		(clients < MOSTLY_CLIENTS ||
		 json_number_at(next, "locks") >= WORTH_NAMING))
	{
		lead = next;
		next = json_array_get(causes, 0);
	}
	add_opening(text, lead, locks, clients, sampled, relations);
	g_string_append_printf(text, ": the sessions spent %.0f%% of their time %s",
						   100 * json_number_at(lead, "share"),
						   json_text_at(lead, "activity"));
	add_events(text, lead);
	if (json_number_at(next, "share") >= WORTH_NAMING)
		g_string_append_printf(text, ", and %.0f%% %s",
							   100 * json_number_at(next, "share"),
							   json_text_at(next, "activity"));
	if (is_cause(lead, "wal"))
		add_full_buffers(text, sampled);
	g_string_append_c(text, '.');

	bottleneck = json_object();
	json_copy_fields(bottleneck, lead, ARGV("cause", "share"));
	json_put_text(bottleneck, "text", text->str);
	return bottleneck;
}
