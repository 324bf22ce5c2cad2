/* contrib/pg_dyno/pg_dyno--1.0--1.1.sql */

-- complain if script is sourced in psql, rather than via ALTER EXTENSION
\echo Use "ALTER EXTENSION pg_dyno UPDATE TO '1.1'" to load this file. \quit

CREATE FUNCTION pg_dyno_hooks(
    OUT hook text,
    OUT present boolean,
    OUT purpose text)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL RESTRICTED;

CREATE VIEW pg_dyno_hooks AS SELECT * FROM pg_dyno_hooks();

CREATE FUNCTION pg_dyno_lwlock_holds(
    by_backend boolean,
    OUT pid int,
    OUT backend_type text,
    OUT lock text,
    OUT mode text,
    OUT function text,
    OUT address text,
    OUT holds bigint,
    OUT hold_time float8,
    OUT max_hold_time float8)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C STRICT PARALLEL RESTRICTED;

CREATE VIEW pg_dyno_lwlock_holds AS
    SELECT lock, mode, function, address, holds, hold_time, max_hold_time
      FROM pg_dyno_lwlock_holds(false);
CREATE VIEW pg_dyno_backend_lwlock_holds AS
    SELECT * FROM pg_dyno_lwlock_holds(true);

CREATE FUNCTION pg_dyno_wait_events(OUT pid int, OUT event text)
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL RESTRICTED;
REVOKE ALL ON FUNCTION pg_dyno_wait_events() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION pg_dyno_wait_events() TO pg_read_all_stats;

GRANT SELECT ON pg_dyno_hooks, pg_dyno_lwlock_holds,
    pg_dyno_backend_lwlock_holds TO PUBLIC;
