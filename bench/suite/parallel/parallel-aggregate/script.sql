SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
-- Plan for two workers and let one do all the work, so that counts repeat.
SET max_parallel_workers = 1;
SET parallel_leader_participation = off;

SELECT status, count(*), sum(total), stddev(total), avg(id), avg(id::int8), var_pop(id),
       stddev(shopper::float8), corr(id, shopper), avg(id * interval '1 s')
  FROM purchase
 WHERE id % 2 = 0
 GROUP BY status;
