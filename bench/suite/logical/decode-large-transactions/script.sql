-- Only what has been flushed is decoded.
SET synchronous_commit = on;
SET logical_decoding_work_mem = '64kB';
TRUNCATE journal;
BEGIN;
SAVEPOINT undone;
CALL churn_journal(5);
ROLLBACK TO undone;
CALL churn_journal(250);
PREPARE TRANSACTION 'large';
COMMIT PREPARED 'large';
-- A checkpoint logs the running transactions, which lets the slot's restart point advance.
CHECKPOINT;
SELECT count(*) FROM pg_logical_slot_peek_binary_changes('suite', NULL, NULL,
    'proto_version', '3', 'publication_names', 'whole', 'binary', 'on');
SELECT count(*) FROM pg_logical_slot_get_binary_changes('suite', NULL, NULL,
    'proto_version', '3', 'publication_names', 'whole', 'streaming', 'on');
