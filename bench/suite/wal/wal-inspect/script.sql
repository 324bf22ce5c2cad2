-- pg_walinspect reads only what has been flushed.
SET synchronous_commit = on;
SELECT pg_current_wal_insert_lsn() AS start \gset
BEGIN;
TRUNCATE places RESTART IDENTITY;
CALL churn_places(20);
SELECT FROM accounts WHERE id = 1 FOR SHARE;
SAVEPOINT updating;
UPDATE accounts SET balance = balance + 1 WHERE id = 1;
SELECT pg_logical_emit_message(true, 'suite', 'message') IS NULL;
COMMIT;
BEGIN;
INSERT INTO unindexed VALUES (1, 1);
PREPARE TRANSACTION 'undone';
ROLLBACK PREPARED 'undone';
VACUUM (FREEZE, PARALLEL 0) places, unindexed;
CHECKPOINT;
SELECT count(description) FROM pg_get_wal_records_info(':start', pg_current_wal_flush_lsn());
SELECT sum(count) FROM pg_get_wal_stats(':start', pg_current_wal_flush_lsn(), per_record => true);
