-- Plain tables with B-tree indexes, for reading, writing, locking and vacuuming.

CREATE EXTENSION amcheck;
CREATE EXTENSION dblink;
CREATE EXTENSION pageinspect;
CREATE EXTENSION pg_freespacemap;
CREATE EXTENSION pg_visibility;
CREATE EXTENSION pgrowlocks;
CREATE EXTENSION pgstattuple;

-- For dblink, which gives one client a second session on the same server
CREATE FUNCTION this_server() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format('host=%L port=%s dbname=%L user=%L',
                  btrim(current_setting('unix_socket_directories'), '"'),
                  current_setting('port'), current_database(), current_user)
$$;

-- k is a permutation of id.
CREATE TABLE entries (id int NOT NULL, k int NOT NULL, region int NOT NULL, day int NOT NULL,
                      body char(120) NOT NULL, label text NOT NULL);
INSERT INTO entries
SELECT id, id * 7919 % 20000 + 1, id % 10, id / 10 % 500, repeat(md5(id::text), 3),
       left(md5((-id)::text), 16)
  FROM generate_series(1, 20000) AS id;
ALTER TABLE entries ADD PRIMARY KEY (id);
CREATE INDEX entries_k ON entries (k);
CREATE INDEX entries_region_day ON entries (region, day);

CREATE TABLE samples AS SELECT id, k, region, label FROM entries WHERE id <= 3000;
ALTER TABLE samples ADD PRIMARY KEY (id);

CREATE TABLE ordered_keys (id int PRIMARY KEY);
CREATE TABLE repeated_keys (region int, id int);
CREATE INDEX ON repeated_keys (region);
CREATE INDEX ON repeated_keys (region, id);

-- Long keys make a tree of three levels out of a few hundred rows.
CREATE TABLE long_keys (id int, key text);
CREATE INDEX ON long_keys (key);

CREATE TABLE churn (id int PRIMARY KEY, version int, region int);
CREATE INDEX ON churn (version);
CREATE INDEX ON churn (region);
INSERT INTO churn SELECT id, 0, region FROM entries WHERE id <= 1000;

CREATE TABLE counters (id int PRIMARY KEY, n int) WITH (fillfactor = 50);
INSERT INTO counters SELECT id, 0 FROM entries WHERE id <= 500;

CREATE TABLE unindexed (id int, label text);

CREATE TABLE rewritten (id int PRIMARY KEY, k int, note text);
CREATE INDEX rewritten_k ON rewritten (k);
INSERT INTO rewritten SELECT id, k, label FROM entries WHERE id <= 500;

CREATE TABLE assorted AS
SELECT id, region, day, nullif(label, '') AS label, ARRAY[region, 10 + day] AS tags,
       int4range(id, id + day) AS span, format('w%s x%s', region, day)::tsvector AS lexemes,
       to_json(id) AS unordered, id::text::xid AS unsortable
  FROM entries WHERE id <= 300;
CREATE INDEX ON assorted (lower(label));
CREATE STATISTICS assorted_columns ON region, day, (region + day) FROM assorted;

CREATE TABLE halves (id int, label text) PARTITION BY RANGE (id);
CREATE TABLE halves_low PARTITION OF halves FOR VALUES FROM (0) TO (150);
CREATE TABLE halves_high PARTITION OF halves DEFAULT;
INSERT INTO halves SELECT id, label FROM assorted;

VACUUM (FREEZE, ANALYZE);
