SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET min_parallel_index_scan_size = 0;
SELECT id, kind, city, count(*), array_agg(at ORDER BY at) FROM event GROUP BY kind, id, city;
SELECT country, city, avg(amount) FROM event GROUP BY 1, 2 HAVING city > 3 ORDER BY 2 LIMIT 5;
SELECT count(*) FROM event GROUP BY CUBE (city, country, done), ROLLUP (kind);
SELECT DISTINCT country, city FROM event e JOIN t9 ON t9.a = e.city;
SELECT rank() OVER (ORDER BY city, at), sum(amount) OVER (PARTITION BY city), unnest(tags),
       row_number() OVER (ORDER BY city, at ROWS 1 PRECEDING)
  FROM event ORDER BY city LIMIT 10;
SELECT a FROM t1 UNION SELECT a FROM t2 UNION SELECT city FROM event EXCEPT SELECT b FROM t3;
SELECT * FROM t1 JOIN t2 ON t2.a = t1.id ORDER BY t1.id LIMIT 1 FOR UPDATE OF t1;
