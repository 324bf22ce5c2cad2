-- Only what has been flushed is decoded.
SET synchronous_commit = on;
CALL churn_journal(100);
BEGIN;
TRUNCATE journal;
SAVEPOINT nested;
COPY journal (id) FROM STDIN;
1
2
\.
DELETE FROM journal;
SELECT pg_logical_emit_message(true, 'suite', 'message') IS NULL;
COMMIT;
-- A checkpoint logs the running transactions, which lets the slot's restart point advance.
CHECKPOINT;
SELECT count(*) FROM pg_logical_slot_get_changes('suite', NULL, NULL);
