SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
-- Plan for two workers and let one do all the work, so that counts repeat.
SET max_parallel_workers = 1;
SET parallel_leader_participation = off;

SELECT count(*)
  FROM (SELECT id FROM purchase
        UNION ALL SELECT id FROM shopper
        UNION ALL SELECT p.id FROM purchase p JOIN shopper s ON s.id = p.shopper) AS s
 WHERE id > (SELECT max(id) FROM region);
