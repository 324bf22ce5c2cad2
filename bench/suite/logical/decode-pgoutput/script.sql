-- Only what has been flushed is decoded.
SET synchronous_commit = on;
TRUNCATE journal;
CALL churn_journal(100);
UPDATE accounts SET balance = balance + 1 WHERE id <= 100;
SELECT pg_logical_emit_message(true, 'suite', 'message') IS NULL;
-- A checkpoint logs the running transactions, which lets the slot's restart point advance.
CHECKPOINT;
SELECT count(*) FROM pg_logical_slot_get_binary_changes('suite', NULL, NULL,
    'proto_version', '1', 'publication_names', 'whole,filtered', 'messages', 'on');
