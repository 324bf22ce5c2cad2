SELECT t1.id, s.mark, t5.label
  FROM t1
       LEFT JOIN (SELECT t2.id, coalesce(t3.b, 0) AS mark
                    FROM t2 LEFT JOIN t3 ON t3.a = t2.id) AS s ON s.id = t1.a
       LEFT JOIN t4 ON t4.id = s.mark
       FULL JOIN t5 ON t5.id = t1.b
       LEFT JOIN t6 ON t6.a = t5.id AND t6.b IS NOT NULL;
SELECT t1.id
  FROM t1 LEFT JOIN t2 ON t2.id = t1.a
       LEFT JOIN (SELECT DISTINCT a FROM t3) AS d ON d.a = t1.b
       LEFT JOIN (SELECT b, count(*) FROM t4 GROUP BY b) AS g ON g.b = t1.b;
SELECT * FROM t1 LEFT JOIN t2 ON t2.a = t1.id LEFT JOIN t3 ON t3.a = t2.id
 WHERE t2.b > 1 AND t3.a IS NULL;
SELECT * FROM t1 FULL JOIN t2 USING (id) LEFT JOIN t3 USING (id) WHERE id = 5;
SELECT * FROM t1 LEFT JOIN t2 ON false LEFT JOIN (SELECT 1 AS one) AS r ON t1.a = r.one;
SELECT x.a, y.b FROM t7 x JOIN t7 y ON y.id = x.id JOIN t8 ON t8.a = y.a WHERE x.b > 1 AND y.b < 9;
