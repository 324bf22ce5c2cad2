SET min_parallel_index_scan_size = 0;
UPDATE churn SET version = 1 - version WHERE id <= 100;
VACUUM (INDEX_CLEANUP on, PARALLEL 1, TRUNCATE off) churn;
