BEGIN;
CREATE INDEX ON specimens USING hash (word) WHERE id <= 2000;
-- The entries are sorted only if there are more buckets than fit in this memory.
SET LOCAL maintenance_work_mem = '1MB';
CREATE INDEX ON specimens USING hash (n) WITH (fillfactor = 10);
ROLLBACK;
