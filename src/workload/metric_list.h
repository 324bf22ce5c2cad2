/*
 * metric_list.h
 *	  The standard metrics: name, unit, divisor and flags of each.
 *
 * To add a metric, give it a row here and in doc/results.md, and put it in the
 * sample where it is measured: in collect/, or for the client's view in
 * driver/.  metric_table.h describes the columns.
 *
 * There is no include guard: each file that includes this defines
 * STANDARD_METRIC() for its own purpose.
 */

/* From the driver */
STANDARD_METRIC(seconds, "seconds", TOTAL, LATENCY)
STANDARD_METRIC(transactions, "count", "seconds", THROUGHPUT)
STANDARD_METRIC(failed_transactions, "count", TOTAL, METRIC_UNRESERVED)
STANDARD_METRIC(tps, "count", NULL, THROUGHPUT)
STANDARD_METRIC(mean_ms, "ms", NULL, LATENCY | METRIC_UNRESERVED)
STANDARD_METRIC(p50_ms, "ms", NULL, LATENCY)
STANDARD_METRIC(p99_ms, "ms", NULL, LATENCY)
STANDARD_METRIC(max_ms, "ms", NULL, LATENCY | METRIC_MAXIMUM)
STANDARD_METRIC(driver_seconds, "seconds", TOTAL, METRIC_TIMED)
STANDARD_METRIC(driver_share, "share", NULL, METRIC_TIMED)

/* The same, but only with the options that they are about */
STANDARD_METRIC(planning_ms, "ms", NULL, LATENCY | METRIC_UNRESERVED)
STANDARD_METRIC(connect_ms, "ms", NULL, LATENCY | METRIC_UNRESERVED)
STANDARD_METRIC(lag_ms, "ms", NULL, LATENCY | METRIC_UNRESERVED)
STANDARD_METRIC(retried_transactions, "count", TOTAL, METRIC_UNRESERVED)
STANDARD_METRIC(retries, "count", TOTAL, METRIC_UNRESERVED)
STANDARD_METRIC(load_wal_bytes, "bytes", NULL, METRIC_UNRESERVED)
STANDARD_METRIC(late_transactions, "count", TOTAL,
				METRIC_TIMED | METRIC_UNRESERVED)
STANDARD_METRIC(skipped_transactions, "count", TOTAL,
				METRIC_TIMED | METRIC_UNRESERVED)
STANDARD_METRIC(standby_lag_bytes, "bytes", NULL,
				METRIC_TIMED | METRIC_UNRESERVED)
STANDARD_METRIC(standby_cpu_seconds, "seconds", TOTAL,
				METRIC_TIMED | METRIC_UNRESERVED)

/* From the kernel and the server's log */
STANDARD_METRIC(peak_memory_bytes, "bytes", NULL, METRIC_UNRESERVED)
STANDARD_METRIC(cpu_seconds, "seconds", TOTAL, METRIC_TIMED)
STANDARD_METRIC(cpu_us_per_transaction, "us", NULL, METRIC_TIMED)
STANDARD_METRIC(user_seconds, "seconds", TOTAL, METRIC_TIMED)
STANDARD_METRIC(system_seconds, "seconds", TOTAL, METRIC_TIMED)
STANDARD_METRIC(background_seconds, "seconds", TOTAL, METRIC_TIMED)
STANDARD_METRIC(stray_seconds, "seconds", TOTAL,
				METRIC_TIMED | METRIC_UNRESERVED)
STANDARD_METRIC(io_wait_share, "share", NULL, METRIC_TIMED)
STANDARD_METRIC(other_load_share, "share", NULL, METRIC_TIMED)
STANDARD_METRIC(context_switches, "count", TOTAL, 0)
STANDARD_METRIC(storage_read_bytes, "bytes", TOTAL, 0)
STANDARD_METRIC(checkpoints, "count", TOTAL, 0)
STANDARD_METRIC(vacuums, "count", TOTAL, 0)

/* From the server's statistics */
STANDARD_METRIC(rows_read, "count", TOTAL, 0)
STANDARD_METRIC(non_hot_updates, "count", TOTAL, 0)
STANDARD_METRIC(index_buffer_requests, "count", TOTAL, 0)
STANDARD_METRIC(temp_bytes, "bytes", TOTAL, 0)
STANDARD_METRIC(write_transactions, "count", TOTAL, 0)
STANDARD_METRIC(wal_bytes, "bytes", TOTAL, 0)
STANDARD_METRIC(wal_bytes_per_transaction, "bytes", NULL, 0)
STANDARD_METRIC(wal_records, "count", TOTAL, 0)
STANDARD_METRIC(data_bytes, "bytes", TOTAL, 0)
STANDARD_METRIC(written_bytes, "bytes", TOTAL, 0)
STANDARD_METRIC(buffer_requests, "count", TOTAL, 0)
STANDARD_METRIC(buffer_hits, "count", TOTAL, 0)
STANDARD_METRIC(buffer_reads, "count", TOTAL, 0)
STANDARD_METRIC(evictions, "count", TOTAL, 0)
STANDARD_METRIC(eviction_write_seconds, "seconds", TOTAL, METRIC_TIMED)

/* From pg_dyno */
STANDARD_METRIC(forced_wal_flushes, "count", TOTAL, 0)
STANDARD_METRIC(forced_wal_flush_seconds, "seconds", TOTAL, METRIC_TIMED)
STANDARD_METRIC(lwlock_waits, "count", TOTAL, 0)
STANDARD_METRIC(lwlock_wait_seconds, "seconds", TOTAL, METRIC_TIMED)
STANDARD_METRIC(wal_insert_wait_seconds, "seconds", TOTAL, METRIC_TIMED)
STANDARD_METRIC(buffer_mapping_wait_seconds, "seconds", TOTAL, METRIC_TIMED)
STANDARD_METRIC(procarray_wait_seconds, "seconds", TOTAL, METRIC_TIMED)

/* From counting instructions */
STANDARD_METRIC(instructions, "count", NULL, METRIC_UNRESERVED)
STANDARD_METRIC(system_calls_per_transaction, "count", NULL, METRIC_UNRESERVED)
STANDARD_METRIC(allocated_bytes_per_transaction, "bytes", NULL,
				METRIC_UNRESERVED)
