SET enable_mergejoin = off;
SET enable_nestloop = off;
SET work_mem = '64kB';
SELECT count(p.note) FROM item i JOIN purchase p ON p.id = i.product WHERE i.line = 1;
-- The planner expects few rows from this filter, so the batches multiply during the join.
SELECT count(b.note) FROM purchase a JOIN purchase b ON b.id = a.id WHERE b.id + 0 = b.id;
