SELECT s.region, sum(a.total) FROM archive a JOIN shopper s ON s.id = a.shopper GROUP BY 1;
SELECT (SELECT a.total FROM archive a WHERE a.id = r.id LIMIT 1) FROM region r WHERE r.id <= 10;
EXPLAIN (VERBOSE) SELECT * FROM archive WHERE id < 10;
