VACUUM (FULL) rewritten;
BEGIN;
-- The old versions of these rows are still needed, so their chains are copied too.
UPDATE rewritten SET k = -k WHERE id <= 20;
SET LOCAL enable_indexscan = off;
CLUSTER rewritten USING rewritten_k;
SET LOCAL enable_indexscan = on;
SET LOCAL enable_sort = off;
CLUSTER rewritten USING rewritten_pkey;
COMMIT;
