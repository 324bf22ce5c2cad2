SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;

SELECT purchase, cents FROM item WHERE quantity > 5 OFFSET 12000;
