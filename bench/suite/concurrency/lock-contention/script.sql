\set id random(1, 4)
\set shared random(5, 8)
BEGIN;
SELECT n FROM counters WHERE id = :shared FOR SHARE;
SELECT pg_advisory_xact_lock(:id::int % 2);
UPDATE counters SET n = n + 1 WHERE id = :id;
COMMIT;
UPDATE counters SET n = n + 1 WHERE id = 9;
