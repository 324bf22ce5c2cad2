-- Values for every built-in operator class, and indexed copies of them.
-- The tables named *_read are full. Those named *_write have the same indexes, and are empty.

CREATE FUNCTION scatter(id int, salt int, size int) RETURNS int LANGUAGE sql IMMUTABLE
    AS 'SELECT (hashint4(id * 64 + salt) & 2147483647) % size';

CREATE TABLE specimens AS
SELECT id,
       scatter(id, 0, 1000000) AS n,
       id % 7 AS kind,
       'site/' || id % 13 || '/' || left(md5(id::text), 10) AS word,
       ARRAY[id % 2, 10 + id % 40, 100 + scatter(id, 1, 900)] AS tags,
       jsonb_build_object('kind', id % 7, 'k' || id % 20, ARRAY['v' || id % 300]) AS doc,
       format('all:1A w%s:2 x%s:3B y%s:4', id % 10, id % 97, x)::tsvector AS lexemes,
       format('w%s & x%s', id % 10, id % 97)::tsquery AS query,
       point(x, y) AS spot,
       box(point(x, y), point(x + 1 + id % 9, y + 1 + id % 5)) AS area,
       polygon(5, circle(point(x, y), 4)) AS shape,
       circle(point(x, y), 1 + id % 6) AS disc,
       CASE WHEN id % 50 = 0 THEN 'empty' WHEN id % 199 = 0 THEN int4range(x * 10, NULL)
            ELSE int4range(x * 10, x * 10 + 1 + y % 30) END AS span,
       int4multirange(int4range(y * 10, y * 10 + 4), int4range(y * 10 + 8, y * 10 + 9)) AS spans,
       CASE WHEN id % 100 = 0 THEN NULL
            WHEN id % 10 = 0 THEN format('fd00:%s::%s/%s', x, y, 64 + id % 3 * 32)::inet
            ELSE format('10.%s.%s.%s/%s', id % 8, x % 256, y % 256, 24 + id % 9)::inet END AS addr
  FROM generate_series(1, 4000) AS id, scatter(id, 2, 1000) AS x, scatter(id, 3, 1000) AS y;
ALTER TABLE specimens ADD PRIMARY KEY (id);

CREATE TYPE shade AS ENUM ('dark', 'dim', 'bright');
CREATE TYPE pair AS (a int, b text);

-- The columns rise with id, though not strictly, which suits BRIN.
CREATE TABLE scalars AS
SELECT id,
       v::int2 AS c_int2, v AS c_int4, v::int8 AS c_int8, v::oid AS c_oid,
       v::float4 AS c_float4, v::float8 AS c_float8, round(v / 7.0, 3) AS c_numeric,
       t AS c_text, t::char(8) AS c_bpchar, t::name AS c_name, t::bytea AS c_bytea,
       chr(65 + id % 26)::"char" AS c_char, id % 2 = 0 AS c_bool, v::money AS c_money,
       date '2020-01-01' + v AS c_date,
       time '00:00' + step AS c_time, timetz '00:00+00' + step AS c_timetz,
       timestamp '2020-01-01' + step AS c_timestamp,
       timestamptz '2020-01-01 00:00+00' + step AS c_timestamptz, step AS c_interval,
       lpad(t, 32, '0')::uuid AS c_uuid, inet '10.0.0.0' + v AS c_inet,
       lpad(t, 12, '0')::macaddr AS c_macaddr, lpad(t, 16, '0')::macaddr8 AS c_macaddr8,
       pg_lsn '0/0' + v AS c_lsn, format('(%s,1)', v)::tid AS c_tid,
       v::bit(16) AS c_bit, v::bit(16)::varbit AS c_varbit, v::text::xid8 AS c_xid8,
       (enum_range(NULL::shade))[1 + id % 3] AS c_enum, ARRAY[v, id] AS c_array,
       (v, t)::pair AS c_record, to_jsonb(ARRAY[v]) AS c_jsonb,
       int4range(v, v + 5) AS c_range, int4multirange(int4range(v, v + 5)) AS c_multirange,
       box(point(v, v), point(v + 2, v + 2)) AS c_box
  FROM generate_series(1, 600) AS id,
       LATERAL (SELECT id * 10 + scatter(id, 4, 40)) AS a (v),
       LATERAL (SELECT lpad(v::text, 6, '0'), v * interval '1 second') AS b (t, step);
ALTER TABLE scalars ADD PRIMARY KEY (id);

CREATE TABLE gin_read AS SELECT id, tags, doc, lexemes FROM specimens;
CREATE INDEX ON gin_read USING gin (tags) WITH (fastupdate = off);
CREATE INDEX ON gin_read USING gin (doc) WITH (fastupdate = off);
CREATE INDEX ON gin_read USING gin (doc jsonb_path_ops) WITH (fastupdate = off);
CREATE INDEX ON gin_read USING gin (lexemes) WITH (fastupdate = off);
CREATE TABLE gin_write (LIKE gin_read INCLUDING INDEXES);

CREATE TABLE gin_pending (LIKE gin_read);
CREATE INDEX gin_pending_index ON gin_pending USING gin (tags, lexemes) WITH (fastupdate = on);

-- Few keys with many rows each are kept in posting trees.
CREATE TABLE gin_common AS
SELECT id, CASE WHEN id % 100 = 0 THEN '{1, 2}' ELSE '{1}' END::int[] AS tags
  FROM generate_series(1, 9000) AS id;
CREATE INDEX gin_common_index ON gin_common USING gin (tags) WITH (fastupdate = off);

CREATE TABLE gist_read AS
SELECT id, spot, area, shape, disc, span, spans, addr, lexemes, query
  FROM specimens WHERE id <= 2000;
CREATE INDEX ON gist_read USING gist (spot) INCLUDE (id);
CREATE INDEX ON gist_read USING gist (area);
CREATE INDEX ON gist_read USING gist (shape);
CREATE INDEX ON gist_read USING gist (disc);
CREATE INDEX ON gist_read USING gist (span);
CREATE INDEX ON gist_read USING gist (spans);
CREATE INDEX ON gist_read USING gist (addr inet_ops);
CREATE INDEX ON gist_read USING gist (lexemes tsvector_ops (siglen = 32));
CREATE INDEX ON gist_read USING gist (query);
CREATE TABLE gist_write (LIKE gist_read INCLUDING INDEXES);

-- The padding makes a tree of several levels out of few rows.
CREATE TABLE gist_deep (id int, span int4range, spot point, padding char(400) DEFAULT '');
CREATE INDEX ON gist_deep USING gist (span, spot) INCLUDE (padding);

CREATE TABLE spgist_read AS SELECT id, spot, area, shape, span, addr, word FROM specimens;
CREATE INDEX ON spgist_read USING spgist (spot) INCLUDE (id);
CREATE INDEX ON spgist_read USING spgist (point(spot[1], spot[0]) kd_point_ops);
CREATE INDEX ON spgist_read USING spgist (area);
CREATE INDEX ON spgist_read USING spgist (shape);
CREATE INDEX ON spgist_read USING spgist (span);
CREATE INDEX ON spgist_read USING spgist (addr);
CREATE INDEX ON spgist_read USING spgist (word);
CREATE TABLE spgist_write (LIKE spgist_read INCLUDING INDEXES);

CREATE TABLE hash_read AS SELECT id, n, kind, word FROM specimens;
CREATE INDEX ON hash_read USING hash (n);
CREATE INDEX ON hash_read USING hash (word);
CREATE INDEX ON hash_read USING hash (kind);
CREATE TABLE hash_write (id int, n int);
CREATE INDEX ON hash_write USING hash (n);

CREATE TABLE brin_minmax AS TABLE scalars;
CREATE INDEX brin_minmax_index ON brin_minmax USING brin
    (c_int4, c_int8, c_float8, c_numeric, c_text, c_bytea, c_date, c_timestamptz, c_uuid, c_bit,
     c_inet inet_inclusion_ops, c_range range_inclusion_ops, c_box box_inclusion_ops)
    WITH (pages_per_range = 1);

CREATE TABLE brin_multi AS TABLE scalars;
CREATE INDEX brin_multi_index ON brin_multi USING brin
    (c_int2 int2_minmax_multi_ops (values_per_range = 8),
     c_int4 int4_minmax_multi_ops (values_per_range = 8), c_int8 int8_minmax_multi_ops,
     c_float4 float4_minmax_multi_ops, c_float8 float8_minmax_multi_ops,
     c_numeric numeric_minmax_multi_ops, c_date date_minmax_multi_ops,
     c_time time_minmax_multi_ops, c_timetz timetz_minmax_multi_ops,
     c_timestamp timestamp_minmax_multi_ops, c_interval interval_minmax_multi_ops,
     c_uuid uuid_minmax_multi_ops, c_inet inet_minmax_multi_ops,
     c_macaddr macaddr_minmax_multi_ops, c_macaddr8 macaddr8_minmax_multi_ops,
     c_lsn pg_lsn_minmax_multi_ops, c_tid tid_minmax_multi_ops)
    WITH (pages_per_range = 4);

CREATE TABLE brin_bloom AS TABLE scalars;
CREATE INDEX brin_bloom_index ON brin_bloom USING brin
    (c_int4 int4_bloom_ops (false_positive_rate = 0.05), c_int8 int8_bloom_ops,
     c_float8 float8_bloom_ops, c_numeric numeric_bloom_ops, c_text text_bloom_ops,
     c_date date_bloom_ops, c_uuid uuid_bloom_ops, c_inet inet_bloom_ops)
    WITH (pages_per_range = 2);

CREATE TABLE brin_write (LIKE scalars);
CREATE INDEX brin_write_index ON brin_write USING brin
    (c_int4, c_text, c_int8 int8_minmax_multi_ops, c_uuid uuid_bloom_ops,
     c_range range_inclusion_ops)
    WITH (pages_per_range = 1, autosummarize = on);

-- An index on each column whose type has a default operator class
CREATE TABLE btree_types AS TABLE scalars;
CREATE TABLE hash_types AS TABLE scalars;
SELECT format('CREATE INDEX ON %s_types USING %1$s (%I)', method, attname)
  FROM pg_attribute, unnest('{btree, hash}'::text[]) AS method
 WHERE attrelid = 'scalars'::regclass AND attname LIKE 'c\_%' AND attname <> 'c_box'
   AND (method = 'btree' OR attname NOT IN ('c_money', 'c_bit', 'c_varbit'))
 ORDER BY method, attnum \gexec

VACUUM (FREEZE, ANALYZE);
