/*
 * quantities.c
 *	  The metrics that can explain a change: how each ranks, and its words.
 */
#include "explain/quantities.h"

const Quantity quantities[] = {
	{"forced_wal_flushes", 0.001, RANK_MECHANISM,
	 .cost = "forced_wal_flush_seconds", .label = "forced WAL flushes",
	 .verb = "is forced into",
	 .object =
		 "WAL flushes per transaction, to reuse dirty buffers of a buffer ring",
	 .with = {"forced_wal_flush_seconds"}},
	{"non_hot_updates", 0.01, RANK_MECHANISM, .cost = "index_insert_seconds",
	 .spreads = true, .label = "non-HOT updates", .verb = "makes",
	 .object = "non-HOT updates per transaction",
	 .with = {"index_buffer_requests", "wal_records", "wal_bytes"}},
	{"temp_bytes", 1, RANK_MECHANISM, .label = "temporary files",
	 .verb = "writes", .object = "per transaction to temporary files"},
	{"forced_wal_flush_seconds", 0, RANK_VOLUME,
	 .label = "time in forced WAL flushes", .verb = "spends",
	 .object = "per transaction in forced WAL flushes"},
	{"rows_read", 0.5, RANK_VOLUME, .label = "rows and index entries read",
	 .verb = "reads", .object = "rows and index entries per transaction"},
	{"buffer_requests", 0.5, RANK_VOLUME, .label = "buffer accesses",
	 .verb = "makes", .object = "buffer accesses per transaction"},
	{"index_buffer_requests", 0.5, RANK_VOLUME,
	 .label = "index buffer accesses", .verb = "makes",
	 .object = "index buffer accesses per transaction"},
	{"buffer_reads", 0.01, RANK_VOLUME, .spreads = true,
	 .label = "pages read into shared buffers", .verb = "reads",
	 .object = "pages per transaction into shared buffers"},
	{"storage_read_bytes", 64, RANK_VOLUME, .spreads = true,
	 .label = "reads from storage", .verb = "reads",
	 .object = "per transaction from storage"},
	{"wal_records", 0.1, RANK_VOLUME, .label = "WAL records", .verb = "writes",
	 .object = "WAL records per transaction"},
	{"wal_bytes", 4, RANK_VOLUME, .spreads = true, .label = "WAL volume",
	 .verb = "writes", .object = "of WAL per transaction"},
	{"data_bytes", 64, RANK_VOLUME, .spreads = true, .label = "data written",
	 .verb = "writes", .object = "of tables and indexes per transaction"},
	{"context_switches", 0.1, RANK_VOLUME, .spreads = true,
	 .label = "context switches", .verb = "has",
	 .object = "context switches per transaction"},
	{"user_seconds", 0, RANK_VOLUME, .label = "user time", .verb = "spends",
	 .object = "per transaction in user code"},
	{"system_seconds", 0, RANK_VOLUME, .label = "system time", .verb = "spends",
	 .object = "per transaction in the kernel"},
};

const size_t quantity_count = G_N_ELEMENTS(quantities);

const Quantity *
quantity_of(const char *metric)
{
	for (size_t i = 0; i < quantity_count; i++)
		if (streq(quantities[i].metric, metric))
			return &quantities[i];
	return NULL;
}
