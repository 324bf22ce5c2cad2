SELECT * FROM t1
 WHERE a IN (SELECT b FROM t2 WHERE EXISTS (SELECT FROM t3 WHERE t3.a = t2.id))
   AND NOT EXISTS (SELECT FROM t4 WHERE t4.b = t1.id)
   AND (b = 1 OR EXISTS (SELECT FROM t5 WHERE t5.a = t1.a))
   AND id IN (VALUES (1), (2), (3));
SELECT id
  FROM (SELECT id, a, b FROM t1 UNION ALL SELECT id, a, 0 FROM t2
        UNION ALL SELECT id, b, a FROM t3 WHERE b > 1) AS u
 WHERE a = 3 ORDER BY id LIMIT 5;
SELECT a
  FROM (SELECT a, sum(b) AS total, rank() OVER (PARTITION BY a ORDER BY max(id)) AS place
          FROM t6 GROUP BY a) AS s
 WHERE a < 10 AND place <= 3;
SELECT * FROM (SELECT a FROM t1 INTERSECT SELECT a FROM t2) AS s WHERE a > 5;
WITH few AS (SELECT * FROM t8 WHERE b = 2)
SELECT doubled(few.id), w.label, l.id, v.n
  FROM few, with_a(at_least => 3, wanted => 4) AS w, doubled(2) AS c, (VALUES (1)) AS v (n),
       LATERAL (SELECT id FROM t9 WHERE t9.a = few.a ORDER BY b LIMIT 1) AS l
 WHERE w.id = few.id + c;
