SET compute_query_id = on;

SELECT -e.id + 1, e.id::text::positive, e.tags::bigint[], tags[1], ARRAY[[id], [city]],
       CASE city WHEN 1 THEN 'one' ELSE kind END, CASE WHEN done IS NOT TRUE THEN 1.5 END,
       coalesce(nullif(city, 0), greatest(country, 1)), city IS DISTINCT FROM country,
       (city, id) < (5, 100), ROW(id, kind)::pair, (m.p).y, m.*, kind COLLATE "POSIX",
       code::varchar LIKE 'a!%' ESCAPE '!', city IN (1, 2, 3), city BETWEEN 2 AND 9,
       at IS NULL, current_user, make_interval(days => city), B'101', true, U&'\00e9',
       EXISTS (SELECT FROM t1 WHERE t1.a = city), country = ANY (SELECT b FROM t3)
  FROM event e LEFT JOIN memo m USING (id)
 WHERE false;

WITH RECURSIVE chain (n) AS (VALUES (1), (2) UNION ALL SELECT n + 2 FROM chain WHERE n < 3)
     SEARCH BREADTH FIRST BY n SET place CYCLE n SET looped USING path
SELECT DISTINCT c.n, GROUPING(c.n, s.b), count(s.a ORDER BY s.a) FILTER (WHERE s.a > 1),
       sum(c.n) OVER (w ROWS 1 PRECEDING)
  FROM chain c
       JOIN t2 s TABLESAMPLE SYSTEM (100) REPEATABLE (0) ON s.id = c.n
       CROSS JOIN LATERAL with_a(c.n) WITH ORDINALITY AS f
       NATURAL JOIN (SELECT id AS locked FROM t1 FOR SHARE) AS l
 GROUP BY ROLLUP (c.n, s.b)
WINDOW w AS (PARTITION BY s.b ORDER BY c.n DESC)
 LIMIT 0;

INSERT INTO t8 AS t SELECT * FROM t9 WHERE false
    ON CONFLICT (id) DO UPDATE SET b = excluded.b + t.b WHERE t.a > 0 RETURNING id;
UPDATE memo SET p.y = 'y', list[2] = 1, (made, id) = ('2021-01-01', DEFAULT) WHERE false;
MERGE INTO t8 USING (SELECT * FROM t9 WHERE false) AS s ON t8.id = s.id
 WHEN MATCHED AND s.b > 1 THEN DELETE
 WHEN MATCHED THEN UPDATE SET b = s.b
 WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.a);
