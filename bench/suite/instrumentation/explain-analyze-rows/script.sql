EXPLAIN (ANALYZE, BUFFERS, WAL)
SELECT p.status, sum(i.quantity) FROM item i JOIN purchase p ON p.id = i.purchase GROUP BY 1;
