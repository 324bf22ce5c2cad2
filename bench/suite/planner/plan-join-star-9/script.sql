SELECT count(*)
  FROM event e, t1, t2, t3, t4, t5, t6, t7, t8
 WHERE t1.id = e.city AND t2.id = e.country AND t3.id = e.id AND t4.label = e.kind
   AND t5.id = t1.a AND t6.id = t2.a AND t7.id = t3.b AND t8.id = t4.b;
