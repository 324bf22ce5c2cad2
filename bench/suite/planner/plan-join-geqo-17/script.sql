-- The default search would take several hundred million instructions.
SET geqo_pool_size = 16;
SET geqo_generations = 16;
SELECT count(*)
  FROM t1, t2, t3, t4, t5, t6, t7, t8, t9, t10, t11, t12, t13, t14, t15, t16, t17
 WHERE t2.a = t1.id AND t3.a = t2.id AND t4.a = t3.id AND t5.a = t4.id AND t6.a = t5.id
   AND t7.a = t6.id AND t8.a = t7.id AND t9.a = t8.id AND t10.a = t9.id AND t11.a = t10.id
   AND t12.a = t11.id AND t13.a = t12.id AND t14.a = t13.id AND t15.a = t14.id
   AND t16.a = t15.id AND t17.a = t16.id;
