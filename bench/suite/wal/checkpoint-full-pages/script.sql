CHECKPOINT;
UPDATE accounts SET balance = balance + 1 WHERE id % 20 = 0;

BEGIN;
UPDATE accounts SET balance = balance + 1 WHERE id <= 50;
PREPARE TRANSACTION 'waiting';
CHECKPOINT;
COMMIT PREPARED 'waiting';
SELECT pg_backup_start('suite', fast => true) IS NULL;
SELECT length(labelfile) > 0 FROM pg_backup_stop(wait_for_archive => false);
SELECT pg_create_restore_point('suite') IS NULL, pg_is_in_recovery(),
       pg_walfile_name(pg_current_wal_lsn()), pg_walfile_name_offset(pg_current_wal_flush_lsn()),
       pg_wal_lsn_diff(pg_current_wal_insert_lsn(), '0/0') > 0;
