/*
 * lock_waits.c
 *	  Fetching the LWLock waits that pg_dyno records, and adding them up.
 *
 * The server numbers each process slot's events.  We ask again and again for
 * those after the last that we got, so whatever was recorded between the first
 * and last positions and never reached us was lost, and is counted exactly.
 *
 * A busy server records faster than we can fetch.  So we fetch in small
 * batches, and between two of them can note the last positions and turn tracing
 * off.  What is still in the server's memory then is fetched afterwards.
 */
#include "trace/lock_waits.h"

#include "collect/wait_totals.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "trace/disk_totals.h"

#define POLL_SECONDS 0.05
#define TOP_GROUPS 10

/* A wait takes about 2 kB while we hold it. */
#define BATCH_WAITS 5000
#define MOST_QUERIES 10000

struct LockWaits
{
	const TraceSession *session;
	int sampler;
	TraceFile *file;
	json_t *positions; /* for each slot, of the next event that we want */
	size_t next_slot;  /* the next batch starts here, so none is starved */
	json_t *first;	   /* pg_dyno_trace_status when the recording began */
	json_t *last;	   /* and when it ended */
	double received;
	double ours; /* received too, but left out */
	double page_time;
	json_t *locks;
	json_t *session_locks; /* the same, of client backends only */
	DiskTotals *pairs;
	DiskTotals *relations;
	DiskTotals *pages;
	json_t *queries; /* texts by query id */
};

void
lock_waits_free(LockWaits *recording)
{
	json_decref(recording->positions);
	json_decref(recording->locks);
	json_decref(recording->session_locks);
	json_decref(recording->first);
	json_decref(recording->last);
	disk_totals_free(recording->pairs);
	disk_totals_free(recording->relations);
	disk_totals_free(recording->pages);
	json_decref(recording->queries);
	g_free(recording);
}

/* The server's own clock, since its answer may be long in reaching us */
static json_t *
read_status(const LockWaits *recording, GError **error)
{
	g_autoptr(json_t) rows = trace_session_ask(
		recording->session,
		"SELECT query_ids,"
		"       events_per_process, to_json(positions) AS positions,"
		"       extract(epoch FROM clock_timestamp()) AS time"
		"  FROM @schema@.pg_dyno_trace_status",
		NULL, error);

	return json_incref(json_array_get(rows, 0));
}

LockWaits *
lock_waits_begin(const TraceSession *session, int sampler, TraceFile *file,
				 GError **error)
{
	g_autoptr(LockWaits) recording = g_new(LockWaits, 1);

	*recording = (LockWaits){.session = session,
							 .sampler = sampler,
							 .file = file,
							 .locks = json_object(),
							 .session_locks = json_object(),
							 .pairs = disk_totals_new(),
							 .relations = disk_totals_new(),
							 .pages = disk_totals_new(),
							 .queries = json_object()};
	if (!(recording->first = read_status(recording, error)))
		return NULL;
	recording->positions =
		json_incref(json_object_get(recording->first, "positions"));
	return g_steal_pointer(&recording);
}

bool
lock_waits_end(LockWaits *recording, GError **error)
{
	return (recording->last = read_status(recording, error)) != NULL;
}

static bool
take_wait(LockWaits *recording, const json_t *wait, GError **error)
{
	double pid = json_number_at(wait, "pid");

	if (pid == recording->sampler ||
		pid == PQbackendPID(recording->session->conn))
	{
		recording->ours++;
		return true;
	}
	recording->received++;
	tracefile_add(recording->file, wait);
	wait_totals_add(recording->locks, wait, ARGV("lock", "mode"));
	if (streq(json_text_at(wait, "backend_type"), "client backend"))
		wait_totals_add(recording->session_locks, wait, ARGV("lock", "mode"));
	if (json_is_number(json_object_get(wait, "relfilenode")))
		recording->page_time += json_number_at(wait, "duration");
	return disk_totals_add(recording->relations, wait,
						   ARGV("relfilenode", "reltablespace", "reldatabase"),
						   error) &&
		   disk_totals_add(recording->pairs, wait,
						   ARGV("waker_backend_type", "waker_query_id", "lock",
								"backend_type", "query_id"),
						   error) &&
		   disk_totals_add(recording->pages, wait,
						   ARGV("relfilenode", "reltablespace", "reldatabase",
								"fork", "block"),
						   error);
}

/* Query ids come as text: most readers of JSON would round them. */
static bool
fetch_waits(LockWaits *recording, const json_t *from, const json_t *to,
			GError **error)
{
	g_autofree char *from_text = json_dumps(from, JSON_COMPACT);
	g_autofree char *to_text = json_dumps(to, JSON_COMPACT);
	g_autoptr(json_t) waits = trace_session_ask(
		recording->session,
		"SELECT start_ns, woken_ns, duration, pid, backend_type, lock,"
		"       instance, mode, sleeps, query_id::text, waker_pid,"
		"       waker_backend_type, waker_query_id::text, reltablespace,"
		"       reldatabase, relfilenode, fork, block"
		"  FROM @schema@.pg_dyno_trace("
		"translate($1, '[]', '{}')::bigint[])"
		" WHERE seq < (SELECT translate($2, '[]', '{}')::bigint[])[slot]",
		ARGV(from_text, to_text), error);
	json_t *wait;
	size_t i;

	json_array_foreach(waits, i, wait)
	{
		if (!take_wait(recording, wait, error))
			return false;
	}
	return waits != NULL;
}

static json_int_t
position_at(const json_t *positions, size_t slot)
{
	return json_integer_value(json_array_get(positions, slot));
}

/*
 * Fetches a batch of the waits that "status" tells of.  Sets *more if the batch
 * was full.  After an interrupt, the same waits can be asked for again.
 */
static bool
fetch_batch(LockWaits *recording, const json_t *status, bool *more,
			GError **error)
{
	const json_t *ends = json_object_get(status, "positions");
	json_int_t capacity =
		(json_int_t) json_number_at(status, "events_per_process");
	g_autoptr(json_t) from = json_copy(recording->positions);
	g_autoptr(json_t) to = json_copy(recording->positions);
	size_t slots = json_array_size(ends);
	size_t first_slot = recording->next_slot;
	json_int_t unfilled = BATCH_WAITS;

	for (size_t i = 0; i < slots; i++)
	{
		size_t slot = (first_slot + i) % slots;
		json_int_t end = position_at(ends, slot);
		json_int_t start = MAX(position_at(to, slot), end - capacity);
		json_int_t count = MIN(end - start, unfilled);

		/* The server passes over a slot that has not reached the position. */
		json_array_set_new(from, slot,
						   json_integer(count > 0 ? start : G_MAXINT64));
		if (count <= 0)
			continue;
		json_array_set_new(to, slot, json_integer(start + count));
		recording->next_slot = slot + 1;
		unfilled -= count;
	}
	*more = unfilled == 0;
	if (unfilled < BATCH_WAITS && !fetch_waits(recording, from, to, error))
		return false;
	json_decref(recording->positions);
	recording->positions = g_steal_pointer(&to);
	return true;
}

/* The trace has only query ids, so we sample pg_stat_activity for texts. */
static bool
fetch_queries(LockWaits *recording, GError **error)
{
	g_autoptr(json_t) rows =
		sql_rows(recording->session->conn,
				 "SELECT DISTINCT ON (query_id) query_id::text, left(query, "
				 "200) AS query"
				 "  FROM pg_stat_activity WHERE query_id <> 0",
				 NULL, error);
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		if (json_object_size(recording->queries) < MOST_QUERIES)
			json_object_set(recording->queries, json_text_at(row, "query_id"),
							json_object_get(row, "query"));
	return rows != NULL;
}

bool
lock_waits_poll(LockWaits *recording, double deadline, GError **error)
{
	bool more = false;

	for (;;)
	{
		double left = MAX(deadline - clock_seconds(), 0);
		g_autoptr(json_t) status = NULL;

		console_progress("recording: %.0f waits, %.0f s to go",
						 recording->received, left);
		if (!interrupt_wait(-1, more ? 0 : MIN(left, POLL_SECONDS), error) ||
			!fetch_queries(recording, error))
			return false;
		if (clock_seconds() >= deadline)
			return true;
		if (!(status = read_status(recording, error)) ||
			!fetch_batch(recording, status, &more, error))
			return false;
	}
}

/* Each gets its relation's name and kind, and its share of all page waits. */
static json_t *
top_of_pages(const LockWaits *recording, DiskTotals *totals, GError **error)
{
	g_autoptr(json_t) groups = disk_totals_top(totals, TOP_GROUPS, error);
	json_t *group;
	size_t i;

	json_array_foreach(groups, i, group)
	{
		g_autofree char *text = json_dumps(group, JSON_COMPACT);
		g_autoptr(json_t) rows = sql_rows(
			recording->session->conn,
			"SELECT regexp_replace(c.oid::regclass::text, '^public[.]', '')"
			"         AS relation,"
			"       CASE relkind WHEN 'i' THEN 'index' WHEN 'S' THEN 'sequence'"
			"         ELSE 'table' END AS kind"
			"  FROM pg_database d, pg_class c, json_to_record($1)"
			"       AS f (reltablespace oid, reldatabase oid, relfilenode oid)"
			" WHERE datname = current_database() AND reldatabase IN (0, d.oid)"
			"   AND c.oid = pg_filenode_relation(f.reltablespace, "
			"f.relfilenode)",
			ARGV(text), error);

		if (!rows)
			return NULL;
		json_put_text(group, "relation",
					  json_text_at(json_array_get(rows, 0), "relation"));
		json_put_text(group, "kind",
					  json_text_at(json_array_get(rows, 0), "kind"));
		json_put_number(group, "share",
						json_number_at(group, "wait_time") /
							recording->page_time);
	}
	return g_steal_pointer(&groups);
}

static json_t *
top_locks(const LockWaits *recording)
{
	const char *name;
	json_t *group;

	json_object_foreach(recording->locks, name, group)
		json_put_number(
			group, "session_wait_time",
			json_number_value(json_object_get(
				json_object_get(recording->session_locks, name), "wait_time")));
	return wait_totals_top(recording->locks, TOP_GROUPS);
}

static json_t *
top_pairs(const LockWaits *recording, GError **error)
{
	json_t *pairs = disk_totals_top(recording->pairs, TOP_GROUPS, error);
	json_t *pair;
	size_t i;

	json_array_foreach(pairs, i, pair)
	{
		json_put_text(
			pair, "query",
			json_text_at(recording->queries, json_text_at(pair, "query_id")));
		json_put_text(pair, "waker_query",
					  json_text_at(recording->queries,
								   json_text_at(pair, "waker_query_id")));
	}
	return pairs;
}

static double
count_recorded(const json_t *status)
{
	const json_t *positions = json_object_get(status, "positions");
	json_int_t count = 0;

	for (size_t slot = 0; slot < json_array_size(positions); slot++)
		count += position_at(positions, slot);
	return (double) count;
}

bool
lock_waits_summarise(LockWaits *recording, json_t *summary, GError **error)
{
	for (bool more = true; more;)
	{
		console_progress(
			"the recording has ended; fetching the rest: %.0f waits",
			recording->received);
		if (!fetch_batch(recording, recording->last, &more, error))
			return false;
	}
	json_copy_fields(summary, recording->first, ARGV("query_ids"));
	json_put_number(summary, "seconds",
					json_number_at(recording->last, "time") -
						json_number_at(recording->first, "time"));
	json_put_number(summary, "waits", recording->received);
	json_put_number(summary, "lost",
					count_recorded(recording->last) -
						count_recorded(recording->first) - recording->received -
						recording->ours);
	json_object_set_new(summary, "locks", top_locks(recording));
	return json_object_set_new(summary, "pairs", top_pairs(recording, error)) ==
			   0 &&
		   json_object_set_new(
			   summary, "relations",
			   top_of_pages(recording, recording->relations, error)) == 0 &&
		   json_object_set_new(
			   summary, "pages",
			   top_of_pages(recording, recording->pages, error)) == 0;
}
