-- One small table for each family of types.

CREATE TABLE number AS
SELECT id, (1 + id * 7 % 90)::int2 AS s, 1 + id * 7919 % 9973 AS i, 1 + id * 104729::int8 AS b,
       (0.5 + id % 37)::float4 AS r, (id % 89 + 1) / 91::float8 AS d,
       (1 + id * 6151 % 99991 / 7.0)::numeric(14, 4) AS n, (id * 1.25)::money AS m
  FROM generate_series(1, 2000) AS id;

CREATE TABLE phrase AS
SELECT id, line AS t, word AS w, word::char(12) AS c, word::name AS n, line::varchar(200) AS v,
       convert_to(line, 'UTF8') AS b
  FROM generate_series(1, 1000) AS id,
       LATERAL (SELECT string_agg(words[1 + (hashint4(id * 10 + k) & 1023) % 24], ' ' ORDER BY k)
                  FROM generate_series(1, 8) AS k,
                       string_to_array('The harbour cranes were lifting heavy crates while '
                                       'Gulls circled above seven rusting barges and a '
                                       'café served crème brûlée to Zoë at 10:45', ' ') AS words
               ) AS l (line),
       split_part(line, ' ', 1) AS word;

CREATE TABLE moment AS
SELECT id, ts::date AS d, ts::time AS t, (ts::time || '+02')::timetz AS tz, ts,
       ts AT TIME ZONE 'UTC' AS tstz, make_interval(0, id % 14, 0, id % 40, id % 24, id % 60) AS iv
  FROM generate_series(1, 1000) AS id,
       LATERAL (SELECT timestamp '2001-02-03' + id * interval '7 days 5:11:13.25') AS s (ts);

CREATE TABLE doc AS
SELECT id, j, j::jsonb AS b
  FROM generate_series(1, 500) AS id,
       json_build_object(
           'id', id, 'name', E'crate\t' || id, 'price', id % 90 + 0.25, 'fragile', id % 3 = 0,
           'note', NULL, 'packed', date '2020-01-01' + id,
           'tags', ARRAY['t' || id % 5, 't' || id % 11],
           'size', json_build_object('w', id % 17, 'h', id % 23),
           'parts', json_build_array(json_build_object('sku', id, 'count', 2),
                                     json_build_object('sku', id + 1, 'count', id % 4))) AS j;
CREATE TYPE size AS (w int, h int);
CREATE TYPE crate AS (id int, name text, price numeric, tags text[], size size, parts jsonb);

CREATE TABLE span AS
SELECT id, int4range(id, id + 20) AS a, int4range(id + id % 21, id + 40) AS b,
       int4multirange(int4range(id, id + 5), int4range(id + 9, id + 30)) AS m,
       int4multirange(int4range(id + id % 13, id + 14), int4range(id + 25, id + 50)) AS n
  FROM generate_series(1, 300) AS id;

CREATE TABLE list AS
SELECT id, ARRAY(SELECT id * k % 47 FROM generate_series(1, 12) AS k) AS a,
       string_to_array(t, ' ') AS t, ARRAY[[id, 1, 2], [3, NULL, id]] AS m
  FROM phrase WHERE id <= 300;

CREATE TABLE article AS
SELECT id, t || ', see https://example.org/p/' || id || ' or well-known <b>v1.' || id || '</b>' AS t,
       to_tsvector('english', t) AS v, plainto_tsquery('english', w || ' crates') AS q
  FROM phrase WHERE id <= 500;

CREATE TABLE host AS
SELECT id, inet '10.0.0.0/20' + id * 13 AS a, inet '2001:db8::/64' + id * 70001 AS b,
       network(set_masklen(inet '10.0.0.0' + id * 256, 22)) AS c,
       left(md5(id::text), 12)::macaddr AS m, left(md5(id::text), 16)::macaddr8 AS e
  FROM generate_series(1, 200) AS id;

CREATE TABLE shape AS
SELECT id, p, q, lseg(p, q) AS s, lseg(q, point(0, 9)) AS s2, line(p, q) AS l,
       line(q, point(1, -3)) AS l2, box(p, q) AS b, box(q, point(4, 4)) AS b2,
       circle(p, 3) AS c, circle(q, 5) AS c2, polygon(5, circle(p, 6)) AS g,
       polygon(box(p, q)) AS g2, popen(path(polygon(4, circle(q, 2)))) AS h,
       path(polygon(box(p, q))) AS h2
  FROM generate_series(1, 40) AS id,
       LATERAL (SELECT point(id % 7 + 1, id % 5 + 1), point(id % 11 + 8.5, id % 3 + 6)) AS s (p, q);

CREATE TYPE mood AS ENUM ('glum', 'calm', 'glad');
ALTER TYPE mood ADD VALUE 'wary' BEFORE 'calm';
CREATE TABLE token AS
SELECT id, (id * 40503)::bit(24) AS x, id::bit(24)::varbit AS y, md5(id::text)::uuid AS u,
       (enum_range(NULL::mood))[1 + id % 4] AS e, id % 3 = 0 AS flag, chr(97 + id % 26)::"char" AS c,
       id::oid AS o, format('(%s,1)', id)::tid AS t, pg_lsn '0/1000' + id * 8 AS l,
       id::text::xid8 AS x8
  FROM generate_series(1, 200) AS id;

-- A column of nearly every type that has a text and a binary form.
CREATE TABLE assorted (
    c_int2, c_int4, c_int8, c_float4, c_float8, c_numeric, c_money, c_text, c_bpchar, c_name,
    c_varchar, c_bytea, c_date, c_time, c_timetz, c_timestamp, c_timestamptz, c_interval, c_json,
    c_jsonb, c_jsonpath, c_range, c_multirange, c_ints, c_texts, c_tsvector, c_tsquery, c_inet,
    c_inet6, c_cidr, c_macaddr, c_macaddr8, c_point, c_lseg, c_line, c_box, c_circle, c_polygon,
    c_path, c_bit, c_varbit, c_uuid, c_enum, c_bool, c_char, c_oid, c_tid, c_lsn, c_xid8, c_xid,
    c_cid, c_row, c_snapshot, c_oidvector, c_int2vector, c_regclass, c_regtype, c_regproc,
    c_regprocedure, c_regoperator, c_regnamespace, c_regrole, c_regconfig, c_regdictionary,
    c_regcollation
) AS
SELECT n.s, n.i, n.b, n.r, n.d, n.n, n.m, p.t, p.c, p.n, p.v, p.b, m.d, m.t, m.tz, m.ts, m.tstz,
       m.iv, d.j, d.b, '$.parts[*] ? (@.count > 1).sku'::jsonpath, r.a, r.m, l.a, l.t, a.v, a.q,
       h.a, h.b, h.c, h.m, h.e, s.p, s.s, s.l, s.b, s.c, s.g, s.h, k.x, k.y, k.u, k.e, k.flag, k.c,
       k.o, k.t, k.l, k.x8, k.x8::xid, '1'::cid, ROW(id, 2)::size, '10:20:12,15'::pg_snapshot,
       '23 25'::oidvector, '1 2'::int2vector, 'number'::regclass, 'int8'::regtype, 'now'::regproc,
       'abs(int4)'::regprocedure, '+(int4,int4)'::regoperator, 'public'::regnamespace,
       'pg_monitor'::regrole, 'english'::regconfig, 'simple'::regdictionary, '"C"'::regcollation
  FROM number n JOIN phrase p USING (id) JOIN moment m USING (id) JOIN doc d USING (id)
       JOIN span r USING (id) JOIN list l USING (id) JOIN article a USING (id)
       JOIN host h USING (id) JOIN shape s USING (id) JOIN token k USING (id)
 ORDER BY id;

\set path :files/assorted.txt
COPY assorted TO :'path';
\set path :files/assorted.bin
COPY assorted TO :'path' (FORMAT binary);

-- Each group lists types whose values can all be compared with each other.
CREATE TEMPORARY TABLE comparable AS
SELECT string_to_array(types, ' ') AS types
  FROM unnest(ARRAY['int2 int4 int8', 'float4 float8', 'date timestamp timestamptz', 'text name']
              || '{numeric, money, bpchar, bytea, time, timetz, interval, jsonb, range, multirange,
                   ints, tsvector, tsquery, inet, macaddr, macaddr8, bit, varbit, uuid, enum, bool,
                   char, oid, tid, lsn, xid8, row, oidvector}'::text[]) AS types;

SELECT format('CREATE VIEW comparisons AS SELECT %s FROM assorted x, assorted y
                WHERE x.c_oid <= 10 AND y.c_oid <= 10',
              string_agg(format('ARRAY[x.c_%1$s < y.c_%2$s, x.c_%1$s <= y.c_%2$s,
                                       x.c_%1$s = y.c_%2$s, x.c_%1$s <> y.c_%2$s,
                                       x.c_%1$s >= y.c_%2$s, x.c_%1$s > y.c_%2$s,
                                       (x.c_%1$s, 0) < (y.c_%2$s, 0)] AS %1$s_%2$s', a, b),
                         ', ' ORDER BY a, b))
  FROM comparable, unnest(types) AS a, unnest(types) AS b \gexec

SELECT format('CREATE VIEW sorted_by_each_type AS %s',
              string_agg(format('SELECT count(DISTINCT c_%s) FROM assorted', a),
                         ' UNION ALL ' ORDER BY a))
  FROM comparable, unnest(types) AS a \gexec

VACUUM (FREEZE, ANALYZE);
