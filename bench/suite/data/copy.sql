-- Tables to copy out, and the same rows in files to copy in.

CREATE TABLE integers AS
SELECT id AS a, id * 3 AS b, id * 17 AS c, id % 10 AS d, -id AS e, id * 1009 AS f, id / 7 AS g,
       id % 1000 AS h, hashint4(id) AS i, 0 AS j
  FROM generate_series(1, 3000) AS id;

-- The text needs escapes in one format, and quotes in another.
CREATE TABLE mixed AS
SELECT id, hashint4(id)::int8 * id AS big, round(id / 7.0, 2) AS price, id / 8::float8 AS ratio,
       id % 2 = 0 AS flag, date '2020-01-01' + id AS day,
       timestamp '2020-01-01' + id * interval '97 seconds' AS moment, md5(id::text)::uuid AS token,
       nullif(repeat(E'plain words, "quoted" words\tand a caf\u00e9\n', id % 4), '') AS note,
       decode(md5(id::text), 'hex') AS bytes
  FROM generate_series(1, 1000) AS id;

CREATE TABLE integers_in (LIKE integers);
CREATE TABLE mixed_in (LIKE mixed);
CREATE TABLE narrow_in (LIKE integers);
ALTER TABLE narrow_in ALTER c TYPE smallint;

CREATE TABLE routed (LIKE integers, added int DEFAULT 1, PRIMARY KEY (a), CHECK (j = 0))
    PARTITION BY RANGE (a);
CREATE TABLE routed_low PARTITION OF routed FOR VALUES FROM (0) TO (500);
CREATE TABLE routed_high PARTITION OF routed DEFAULT;

SELECT format('COPY %s TO %L (%s)', source, :'files' || '/' || name, options)
  FROM (VALUES ('integers', 'integers.txt', 'FORMAT text'),
               ('(SELECT * FROM integers LIMIT 1000)', 'few.txt', 'FORMAT text'),
               ('mixed', 'mixed.txt', 'FORMAT text'),
               ('mixed', 'mixed.csv', 'FORMAT csv, HEADER, ENCODING latin1'),
               ('mixed', 'mixed.bin', 'FORMAT binary')) AS file (source, name, options) \gexec

VACUUM (FREEZE, ANALYZE);
