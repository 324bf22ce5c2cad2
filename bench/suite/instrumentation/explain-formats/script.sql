EXPLAIN (ANALYZE, VERBOSE, BUFFERS, SETTINGS, TIMING off, SUMMARY off) SELECT * FROM many_clauses;
EXPLAIN (ANALYZE, VERBOSE, BUFFERS, TIMING off, SUMMARY off, FORMAT json)
SELECT * FROM many_expressions;
EXPLAIN (ANALYZE, VERBOSE, WAL, TIMING off, SUMMARY off, FORMAT xml)
UPDATE memo SET list[1] = e.id, p.x = 1 FROM event e WHERE e.id = memo.id RETURNING memo.*;
EXPLAIN (ANALYZE, VERBOSE, BUFFERS, TIMING off, SUMMARY off, FORMAT yaml)
SELECT city, amount, count(*) FROM event WHERE city = 3 OR id < 20 GROUP BY 1, 2;
EXPLAIN (ANALYZE, TIMING off, SUMMARY off)
SELECT e.id, t1.label FROM event e JOIN t1 ON t1.id = e.country ORDER BY city, amount LIMIT 40;
