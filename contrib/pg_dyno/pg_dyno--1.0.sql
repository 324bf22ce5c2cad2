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

GRANT SELECT ON pg_dyno_rings TO PUBLIC;
