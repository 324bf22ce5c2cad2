SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET enable_mergejoin = off;
SET enable_nestloop = off;
SET work_mem = '64kB';

-- The planner expects few rows from this filter, so the hash table has to grow.
SELECT count(p.note) FROM item i JOIN purchase p ON p.id = i.purchase WHERE p.id + 0 = p.id;
