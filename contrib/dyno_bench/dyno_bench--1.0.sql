/* contrib/dyno_bench/dyno_bench--1.0.sql */

\echo Use "CREATE EXTENSION dyno_bench" to load this file. \quit

-- The owner of the schema could swap a table that a superuser is about to
-- write to for one with triggers.
DO $$
BEGIN
    IF NOT (SELECT rolsuper
              FROM pg_catalog.pg_namespace n
              JOIN pg_catalog.pg_roles r ON r.oid = n.nspowner
             WHERE nspname = 'dyno_bench') THEN
        RAISE insufficient_privilege
            USING MESSAGE = 'schema "dyno_bench" must belong to a superuser';
    END IF;
END
$$;

CREATE PROCEDURE copy_ring(
    ring_sizes text[] DEFAULT NULL,
    rows bigint DEFAULT 750000,
    rounds int DEFAULT 4)
AS 'MODULE_PATHNAME', 'dyno_bench_copy_ring' LANGUAGE C;

CREATE PROCEDURE hot_update(
    variants text[] DEFAULT NULL,
    workers int DEFAULT 4,
    scale int DEFAULT 2,
    seconds float8 DEFAULT 1.5,
    transactions bigint DEFAULT NULL,
    rounds int DEFAULT 4,
    synchronous_commit boolean DEFAULT false)
AS 'MODULE_PATHNAME', 'dyno_bench_hot_update' LANGUAGE C;

CREATE PROCEDURE scaling(
    paths text[] DEFAULT NULL,
    workers int[] DEFAULT NULL,
    scale int DEFAULT 1,
    seconds float8 DEFAULT 0.3,
    operations bigint DEFAULT NULL,
    rounds int DEFAULT 4)
AS 'MODULE_PATHNAME', 'dyno_bench_scaling' LANGUAGE C;

REVOKE ALL ON PROCEDURE copy_ring, hot_update, scaling FROM PUBLIC;

CREATE TABLE runs (
    run serial PRIMARY KEY,
    test text NOT NULL,
    arguments jsonb NOT NULL,
    started timestamptz NOT NULL,
    server_version text NOT NULL,
    cpus int NOT NULL);

CREATE TABLE samples (
    run int REFERENCES runs ON DELETE CASCADE,
    sample int,
    round int NOT NULL,
    variant text NOT NULL,
    workers int NOT NULL,
    operations bigint NOT NULL,
    seconds float8 NOT NULL,
    wal_bytes bigint NOT NULL,
    forced_wal_flushes bigint,
    updates bigint,
    hot_updates bigint,
    table_growth_bytes bigint,
    index_growth_bytes bigint,
    PRIMARY KEY (run, sample));

SELECT pg_catalog.pg_extension_config_dump('runs', '');
SELECT pg_catalog.pg_extension_config_dump('runs_run_seq', '');
SELECT pg_catalog.pg_extension_config_dump('samples', '');

-- A ratio is a speed, over that of the baseline that "results" uses.  Workers
-- is NULL where the figure is shown beside any number of them.
CREATE VIEW published (test, variant, workers, ratio, figure, source) AS
    SELECT 'copy_ring', ring, NULL::int,
           round((41.318 + 42.118) / (lowest + highest), 2),
           format('%s-%s s', lowest, highest),
           'Greg Smith, pgsql-hackers, June 2009'
      FROM (VALUES ('none', 39.266, 43.269), ('256kB', 50.435, 51.944),
                   ('1MB', 47.299, 49.346), ('4MB', 43.725, 46.116),
                   ('8MB', 40.715, 42.480), ('16MB', 41.318, 42.118),
                   ('64MB', 41.675, 42.955)) AS t (ring, lowest, highest)
    UNION ALL
    SELECT 'hot_update', 'hot', NULL, 2.2, '8.3 about 2.2x 8.2',
           'Stefan Kaltenbrunner, 8.3 beta 4 against 8.2'
    UNION ALL
    SELECT 'scaling', 'select_only', clients, round(new / 5606.0, 2),
           format('9.2devel %s TPS, 9.1 %s TPS', new, old),
           'Robert Haas, April 2012, on 64 cores'
      FROM (VALUES (1, 5126, 5606), (2, 9876, 10025), (4, 18770, 20058),
                   (8, 38556, 42487), (12, 53542, 62905), (16, 64716, 83003),
                   (20, 71026, 98035), (24, 74378, 115450),
                   (28, 74436, 133434), (32, 72830, 173887),
                   (36, 70592, 228249), (40, 68150, 255120),
                   (44, 65814, 277912), (48, 63792, 297397),
                   (52, 62674, 312950), (56, 60771, 327812),
                   (60, 59544, 340870), (64, 57924, 354613),
                   (68, 56070, 357855), (72, 55275, 358128),
                   (80, 52899, 357011)) AS t (clients, old, new);

-- Each sample is set against the baseline of its own round, which ran on the
-- machine as it then was.
CREATE VIEW results AS
    WITH rated AS (
        SELECT *, operations / seconds AS rate
          FROM samples JOIN runs USING (run)
    ), cells AS (
        SELECT s.run, s.test, s.variant, s.workers,
               s.workers > s.cpus AS oversubscribed,
               min(s.sample) AS first_sample,
               percentile_cont(0.5) WITHIN GROUP (ORDER BY s.rate) AS rate,
               CASE WHEN count(*) > 1 THEN max(s.rate) - min(s.rate) END
                   AS spread,
               percentile_cont(0.5) WITHIN GROUP (ORDER BY s.rate / b.rate)
                   AS ratio,
               sum(s.wal_bytes) / sum(s.operations) AS wal_bytes,
               avg(s.forced_wal_flushes) AS forced_wal_flushes,
               sum(s.hot_updates) / nullif(sum(s.updates), 0) AS hot_share,
               avg(s.table_growth_bytes) AS table_growth_bytes,
               avg(s.index_growth_bytes) AS index_growth_bytes
          FROM rated s
          LEFT JOIN rated b
            ON (b.run, b.round) = (s.run, s.round)
           AND CASE s.test
                   WHEN 'copy_ring' THEN b.variant = '16MB'
                   WHEN 'hot_update' THEN b.variant = 'no_hot_no_pruning'
                   WHEN 'scaling' THEN b.variant = s.variant AND b.workers = 1
               END
         GROUP BY s.run, s.test, s.variant, s.workers, s.cpus
    )
    SELECT c.run, c.test, c.variant, c.workers, c.oversubscribed,
           round(c.rate::numeric, 1) AS per_second,
           round((100 * c.spread / c.rate)::numeric, 1) AS spread_percent,
           round(c.ratio::numeric, 2) AS ratio,
           p.ratio AS published_ratio,
           p.figure AS published,
           round(c.wal_bytes, 1) AS wal_bytes_per_operation,
           round(c.forced_wal_flushes) AS forced_wal_flushes,
           round(100 * c.hot_share, 1) AS hot_percent,
           round(c.table_growth_bytes) AS table_growth_bytes,
           round(c.index_growth_bytes) AS index_growth_bytes
      FROM cells c
      LEFT JOIN published p
        ON (p.test, p.variant) = (c.test, c.variant)
       AND (p.workers IS NULL OR p.workers = c.workers)
     ORDER BY c.run, c.first_sample;
