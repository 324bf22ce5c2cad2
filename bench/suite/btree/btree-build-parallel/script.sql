BEGIN;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL max_parallel_maintenance_workers = 1;
CREATE UNIQUE INDEX ON samples (k);
ROLLBACK;
