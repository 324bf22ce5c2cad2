SELECT t1.label, count(*), max(t5.b)
  FROM t1
       JOIN t2 ON t2.a = t1.id
       JOIN t3 ON t3.a = t2.id
       JOIN t4 ON t4.a = t3.id
       JOIN t5 ON t5.id = t4.b
 WHERE t1.b = 2 AND t5.label <> 'label 1'
 GROUP BY t1.label
 ORDER BY 2 DESC;
