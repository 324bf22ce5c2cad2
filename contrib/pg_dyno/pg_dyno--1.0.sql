/* contrib/pg_dyno/pg_dyno--1.0.sql */

-- complain if script is sourced in psql, rather than via CREATE EXTENSION
\echo Use "CREATE EXTENSION pg_dyno" to load this file. \quit

CREATE FUNCTION pg_dyno_reset() RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL SAFE;
REVOKE ALL ON FUNCTION pg_dyno_reset() FROM PUBLIC;

CREATE FUNCTION pg_dyno_rings(
    OUT ring text,
    OUT requested_bytes bigint,
    OUT effective_bytes bigint,
    OUT capped boolean,
    OUT buffers_reused bigint,
    OUT buffers_rejected bigint,
    OUT buffers_written bigint,
    OUT wal_flushes bigint,
    OUT wal_flush_time float8)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL RESTRICTED;

CREATE VIEW pg_dyno_rings AS SELECT * FROM pg_dyno_rings();

-- Each of these gives the cluster's totals, or rows for every live process.

CREATE FUNCTION pg_dyno_lwlocks(
    by_backend boolean,
    OUT pid int,
    OUT backend_type text,
    OUT lock text,
    OUT mode text,
    OUT acquisitions bigint,
    OUT conditional_attempts bigint,
    OUT conditional_failures bigint,
    OUT waits bigint,
    OUT sleeps bigint,
    OUT dequeues bigint,
    OUT wait_time float8,
    OUT max_wait_time float8,
    OUT p50_wait_time float8,
    OUT p90_wait_time float8,
    OUT p99_wait_time float8,
    OUT histogram bigint[])
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C STRICT PARALLEL RESTRICTED;

CREATE VIEW pg_dyno_lwlocks AS
    SELECT lock, mode, acquisitions, conditional_attempts,
           conditional_failures, waits, sleeps, dequeues, wait_time,
           max_wait_time, p50_wait_time, p90_wait_time, p99_wait_time,
           histogram
      FROM pg_dyno_lwlocks(false);
CREATE VIEW pg_dyno_backend_lwlocks AS
    SELECT * FROM pg_dyno_lwlocks(true);

CREATE FUNCTION pg_dyno_lwlock_partitions(
    by_backend boolean,
    OUT pid int,
    OUT backend_type text,
    OUT lock text,
    OUT instance int,
    OUT mode text,
    OUT waits bigint,
    OUT wait_time float8)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C STRICT PARALLEL RESTRICTED;

CREATE VIEW pg_dyno_lwlock_partitions AS
    SELECT lock, instance, mode, waits, wait_time
      FROM pg_dyno_lwlock_partitions(false);
CREATE VIEW pg_dyno_backend_lwlock_partitions AS
    SELECT * FROM pg_dyno_lwlock_partitions(true);

CREATE FUNCTION pg_dyno_wal_insert(
    by_backend boolean,
    OUT pid int,
    OUT backend_type text,
    OUT event text,
    OUT slot int,
    OUT count bigint,
    OUT wait_time float8)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C STRICT PARALLEL RESTRICTED;

CREATE VIEW pg_dyno_wal_insert AS
    SELECT event, slot, count, wait_time
      FROM pg_dyno_wal_insert(false);
CREATE VIEW pg_dyno_backend_wal_insert AS
    SELECT * FROM pg_dyno_wal_insert(true);

CREATE FUNCTION pg_dyno_procarray(
    by_backend boolean,
    OUT pid int,
    OUT backend_type text,
    OUT purpose text,
    OUT acquisitions bigint,
    OUT waits bigint,
    OUT wait_time float8,
    OUT snapshots_built bigint,
    OUT snapshots_reused bigint,
    OUT direct_commits bigint,
    OUT leader_commits bigint,
    OUT follower_commits bigint,
    OUT follower_wait_time float8,
    OUT mean_group_size float8,
    OUT max_group_size bigint)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C STRICT PARALLEL RESTRICTED;

CREATE VIEW pg_dyno_procarray AS
    SELECT purpose, acquisitions, waits, wait_time, snapshots_built,
           snapshots_reused, direct_commits, leader_commits, follower_commits,
           follower_wait_time, mean_group_size, max_group_size
      FROM pg_dyno_procarray(false);
CREATE VIEW pg_dyno_backend_procarray AS
    SELECT * FROM pg_dyno_procarray(true);

CREATE FUNCTION pg_dyno_trace(
    positions bigint[],
    OUT start timestamptz,
    OUT duration float8,
    OUT pid int,
    OUT backend_type text,
    OUT lock text,
    OUT instance int,
    OUT mode text,
    OUT sleeps bigint,
    OUT query_id bigint,
    OUT waker_pid int,
    OUT waker_backend_type text,
    OUT waker_query_id bigint,
    OUT reltablespace oid,
    OUT reldatabase oid,
    OUT relfilenode oid,
    OUT fork int,
    OUT block bigint,
    OUT start_ns bigint,
    OUT woken_ns bigint,
    OUT slot int,
    OUT seq bigint)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL RESTRICTED;

-- The relation is looked up once for each file, and only in this database.
-- Without the casts, another role's function or operator could match better.
CREATE VIEW pg_dyno_trace AS
    WITH waits AS (SELECT * FROM pg_dyno_trace(NULL::bigint[])),
         files AS MATERIALIZED (
             SELECT *, pg_filenode_relation(reltablespace, relfilenode) AS relation
               FROM (SELECT DISTINCT reltablespace, reldatabase, relfilenode
                       FROM waits) AS f
              WHERE reldatabase IN (0::oid, (SELECT oid FROM pg_database
                                              WHERE datname = current_database())))
    SELECT waits.*, files.relation
      FROM waits LEFT JOIN files USING (reltablespace, reldatabase, relfilenode);

CREATE FUNCTION pg_dyno_trace_status(
    OUT enabled boolean,
    OUT query_ids boolean,
    OUT events_per_process int,
    OUT recorded bigint,
    OUT lost bigint,
    OUT positions bigint[])
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL RESTRICTED;

CREATE VIEW pg_dyno_trace_status AS SELECT * FROM pg_dyno_trace_status();

CREATE FUNCTION pg_dyno_lock_names() RETURNS SETOF text
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL RESTRICTED;

GRANT SELECT ON pg_dyno_rings, pg_dyno_lwlocks, pg_dyno_backend_lwlocks,
    pg_dyno_lwlock_partitions, pg_dyno_backend_lwlock_partitions,
    pg_dyno_wal_insert, pg_dyno_backend_wal_insert, pg_dyno_procarray,
    pg_dyno_backend_procarray, pg_dyno_trace, pg_dyno_trace_status TO PUBLIC;
