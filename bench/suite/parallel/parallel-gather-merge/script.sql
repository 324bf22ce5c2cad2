SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
-- Plan for two workers and let one do all the work, so that counts repeat.
SET max_parallel_workers = 1;
SET parallel_leader_participation = off;

SELECT purchase, cents FROM item WHERE line = 1 ORDER BY cents OFFSET 12000;
