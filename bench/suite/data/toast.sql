-- Long values, stored in each of the ways that TOAST has, and a large object.

CREATE EXTENSION amcheck;

CREATE TABLE originals (id int PRIMARY KEY, body text);
ALTER TABLE originals ALTER body SET STORAGE external;
INSERT INTO originals
SELECT id, string_agg('entry ' || left(md5((hashint4(id * 10000 + n) % 200)::text), 9), ' '
                      ORDER BY n)
  FROM generate_series(1, 20) AS id, generate_series(1, 1000) AS n
 GROUP BY id ORDER BY id;

CREATE TABLE compressed (id int PRIMARY KEY, body text COMPRESSION pglz);
INSERT INTO compressed SELECT id, body || '' FROM originals;

CREATE TABLE incoming (id int, body text COMPRESSION pglz);
CREATE TABLE bundles (id int, whole originals, body text);
ALTER TABLE bundles ALTER body SET STORAGE external;

SELECT lo_from_bytea(5000, string_agg(body, '' ORDER BY id)::bytea) FROM originals;

VACUUM (FREEZE, ANALYZE);
