-- Tables for the planner and the rewriter.  Their statistics matter, and their rows hardly do.

SELECT format('CREATE TABLE t%s (id int PRIMARY KEY, a int NOT NULL, b int, label text)', n),
       format('INSERT INTO t%s SELECT i, 1 + i * 7 %% 50, nullif(i %% %s, 0), ''label '' || i %% 30
                 FROM generate_series(1, %s) AS i', n, n + 5, 50 + 30 * n),
       format('CREATE INDEX ON t%s (a)', n)
  FROM generate_series(1, 17) AS n \gexec
ALTER TABLE t2 ADD FOREIGN KEY (a) REFERENCES t1;
ALTER TABLE t3 ADD FOREIGN KEY (a) REFERENCES t2;

CREATE TABLE event (
    id int PRIMARY KEY,
    city int,
    country int,
    kind text,
    at timestamp,
    amount numeric,
    done boolean,
    tags int[],
    span int4range,
    host inet,
    words tsvector,
    code char(4),
    digest bytea
);
INSERT INTO event
SELECT i, i % 100, i % 100 / 10, 'kind ' || i * i % 700, timestamp '2020-01-01' + i * interval '1h',
       i * 37 % 1000 / 4.0, i % 9 > 0, ARRAY[i % 7, i % 31, i % 101], int4range(i, i + i % 50 + 1),
       inet '10.0.0.0' + i * i % 1900, to_tsvector('simple', 'w' || i % 13 || ' v' || i % 71),
       to_hex(i), decode(md5(i::text), 'hex')
  FROM generate_series(1, 3000) AS i;
CREATE INDEX ON event (city, at);
CREATE INDEX ON event (country) INCLUDE (amount);
CREATE INDEX ON event (kind text_pattern_ops);
CREATE INDEX ON event (lower(kind));
CREATE INDEX ON event (at DESC);
CREATE INDEX ON event (done, amount);
CREATE INDEX ON event (host);
CREATE INDEX ON event USING hash (code);
CREATE INDEX ON event USING gin (tags);
CREATE INDEX ON event USING gist (span);
CREATE INDEX ON event USING spgist (kind);
CREATE INDEX ON event USING brin (id);

CREATE TABLE address AS SELECT id, city, country, kind FROM event;
CREATE STATISTICS address_columns ON city, country, kind FROM address;
CREATE STATISTICS address_expressions ON (city % 10), (country + 1) FROM address;

CREATE TABLE ticket AS SELECT id, city AS queue, country AS priority, done FROM event;
SELECT format('CREATE INDEX ON ticket (id) WHERE queue IN (%s, %s) AND (priority > %s OR NOT done)',
              n, n + 20, n % 5)
  FROM generate_series(1, 20) AS n \gexec

CREATE TABLE reading (id int, month int, value int);
SELECT format('CREATE TABLE reading_%s (extra text, PRIMARY KEY (id),
                                        CHECK (month >= %s AND month < %s)) INHERITS (reading)',
              n, n, n + 1),
       format('INSERT INTO reading_%1$s SELECT i, %1$s, i FROM generate_series(1, 50) AS i', n)
  FROM generate_series(1, 24) AS n \gexec

CREATE VIEW layer0 AS SELECT id, a, b, label FROM t1;
SELECT format('CREATE VIEW layer%s AS SELECT id, a, b + 1 AS b, label FROM layer%s WHERE a <> %s',
              n, n - 1, 100 + n)
  FROM generate_series(1, 12) AS n \gexec
CREATE VIEW checked AS SELECT * FROM layer3 WHERE id > 0 WITH CASCADED CHECK OPTION;
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM t2 WHERE b IS NOT NULL;

CREATE VIEW paired AS SELECT t4.id, t4.a, t5.label FROM t4 JOIN t5 USING (id);
CREATE RULE on_insert AS ON INSERT TO paired DO INSTEAD
    INSERT INTO t4 (id, a) VALUES (new.id, new.a) RETURNING id, a, label;
CREATE RULE on_update AS ON UPDATE TO paired DO INSTEAD (
    UPDATE t4 SET (a, b) = (SELECT new.a, old.a) WHERE id = old.id;
    UPDATE t5 SET label = new.label WHERE id = old.id);
CREATE RULE on_delete AS ON DELETE TO paired DO INSTEAD DELETE FROM t4 WHERE id = old.id;
CREATE RULE keep_large AS ON DELETE TO t4 WHERE old.a > 40 DO INSTEAD NOTHING;

CREATE ROLE staff;
CREATE ROLE clerk IN ROLE staff;
CREATE TABLE document (id int PRIMARY KEY, team int, owner name, body text);
INSERT INTO document SELECT id, a, 'clerk', label FROM t6;
ALTER TABLE document ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON document TO staff USING (owner = current_user) WITH CHECK (team > 0);
CREATE POLICY shared ON document FOR SELECT USING (team IN (SELECT id FROM t1 WHERE b = 1));
CREATE POLICY visible ON document AS RESTRICTIVE USING (body NOT LIKE 'secret%');
GRANT ALL ON document TO staff;
GRANT SELECT (id, b) ON t1 TO staff;

CREATE FUNCTION doubled(n int) RETURNS int LANGUAGE sql IMMUTABLE RETURN n * 2;
CREATE FUNCTION with_a(wanted int, at_least int DEFAULT 0) RETURNS SETOF t7 LANGUAGE sql STABLE
    AS 'SELECT * FROM t7 WHERE a = wanted AND id >= at_least';

-- Between them, the next three objects hold most kinds of node that a query can have.
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE pair AS (x int, y text);
CREATE TABLE memo (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, p pair, list int[],
                   twice int GENERATED ALWAYS AS (id * 2) STORED, made date DEFAULT '2020-01-01');

CREATE VIEW many_expressions AS
SELECT -e.id + 1 AS arithmetic, e.id::text::positive AS casts, e.tags::bigint[] AS array_cast,
       CASE city WHEN 1 THEN 'one' ELSE kind END AS simple_case,
       CASE WHEN done IS NOT TRUE OR at IS NULL THEN 1.5 END AS searched_case,
       coalesce(nullif(city, 0), greatest(country, 1)) AS choices,
       city IS DISTINCT FROM country AS differs, (city, id) < (5, 100) AS row_order,
       tags[1] AS element, tags[1:2] AS slice, ARRAY[[id], [city]] AS matrix,
       ROW(id, kind)::pair AS made_row, (m.p).y AS field, m AS whole_row,
       kind COLLATE "POSIX" AS collated, code::varchar LIKE 'a!%' ESCAPE '!' AS matches,
       city IN (1, 2, 3) AS listed, city NOT BETWEEN SYMMETRIC 9 AND 2 AS outside,
       current_user AS who, extract(year FROM at) AS year, at AT TIME ZONE 'UTC' AS instant,
       substring(kind FROM 2 FOR 3) AS part, trim(BOTH 'k' FROM kind) AS trimmed,
       make_interval(days => city) AS named_argument, concat(VARIADIC tags) AS spread,
       EXISTS (SELECT FROM t1 WHERE t1.a = city) AS found,
       (SELECT max(b) FROM t2) AS scalar, country = ANY (SELECT b FROM t3) AS any_row,
       ARRAY(SELECT id FROM t1 WHERE a = country) AS collected
  FROM (SELECT * FROM event WHERE id <= 2) AS e
       LEFT JOIN memo m USING (id);

CREATE VIEW many_clauses AS
WITH RECURSIVE chain (n) AS (VALUES (1), (2) UNION ALL SELECT n + 2 FROM chain WHERE n < 3)
     SEARCH BREADTH FIRST BY n SET place CYCLE n SET looped USING path,
     locked AS MATERIALIZED (SELECT id, a FROM t1 WHERE id < 0 FOR SHARE SKIP LOCKED)
(SELECT DISTINCT ON (c.n) c.n, GROUPING(c.n, s.b) AS level,
        count(DISTINCT s.a ORDER BY s.a) FILTER (WHERE s.a > 1) AS counted,
        percentile_disc(0.5) WITHIN GROUP (ORDER BY f.id) AS median,
        sum(c.n) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS running
   FROM chain c
        JOIN t2 s TABLESAMPLE SYSTEM (100) REPEATABLE (0) ON s.id = c.n
        NATURAL FULL JOIN locked l
        CROSS JOIN LATERAL with_a(c.n) WITH ORDINALITY AS f
  GROUP BY ROLLUP (c.n, s.b)
 HAVING count(*) > 0
 WINDOW w AS (PARTITION BY s.b ORDER BY c.n DESC NULLS LAST))
UNION ALL
(SELECT id, a, 0, b, generate_series(1::bigint, 2) FROM t3 WHERE id = 1
 EXCEPT SELECT 1, 2, 3, 4, 5)
ORDER BY 1 OFFSET 1 FETCH FIRST 5 ROWS WITH TIES;

CREATE FUNCTION many_changes(n int) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO memo (p.x, list[1], made) VALUES (n, n, DEFAULT), (2, 2, DEFAULT);
    INSERT INTO t8 AS t SELECT * FROM t9 WHERE id = n
        ON CONFLICT (id) DO UPDATE SET b = excluded.b + t.b WHERE t.a > 0;
    WITH gone AS (DELETE FROM t9 USING t1 WHERE t9.a = t1.id AND t1.b = n RETURNING t9.*)
    UPDATE memo SET p.y = gone.label, list[2:3] = ARRAY[n, n] FROM gone WHERE memo.id = gone.id;
END;

CREATE FUNCTION unchanged() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN new; END';
CREATE TRIGGER watch BEFORE UPDATE OF list ON memo
    FOR EACH ROW WHEN (old.list IS DISTINCT FROM new.list) EXECUTE FUNCTION unchanged('list');

VACUUM (FREEZE, ANALYZE);
