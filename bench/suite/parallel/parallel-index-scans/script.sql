SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
-- Plan for two workers and let one do all the work, so that counts repeat.
SET max_parallel_workers = 1;
SET parallel_leader_participation = off;
SET min_parallel_index_scan_size = 0;
SET enable_seqscan = off;

SELECT (SELECT sum(quantity) FROM item WHERE purchase < 1500),
       (SELECT count(*) FROM item WHERE product < 200),
       (SELECT sum(cents) FROM item WHERE product < 40 OR product > 380);
