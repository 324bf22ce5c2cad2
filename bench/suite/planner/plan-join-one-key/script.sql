SELECT id, t1.a, t6.b
  FROM t1 JOIN t2 USING (id) JOIN t3 USING (id) JOIN t4 USING (id) JOIN t5 USING (id)
       JOIN t6 USING (id)
 ORDER BY id;
