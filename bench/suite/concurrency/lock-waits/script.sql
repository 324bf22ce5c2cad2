SET deadlock_timeout = '1ms';
SET log_lock_waits = on;
-- A prepared transaction keeps its locks, so one client is enough.
BEGIN;
UPDATE accounts SET balance = balance + 1 WHERE id = 1;
SELECT FROM accounts WHERE id = 2 FOR SHARE;
LOCK journal;
PREPARE TRANSACTION 'holder';
BEGIN;
SELECT FROM accounts WHERE id = 2 FOR SHARE;
PREPARE TRANSACTION 'sharer';
SELECT id FROM accounts WHERE id <= 3 FOR UPDATE SKIP LOCKED;
DO $$
DECLARE
    command text;
BEGIN
    FOREACH command IN ARRAY ARRAY['LOCK journal', 'DELETE FROM accounts WHERE id = 1',
                                   'DELETE FROM accounts WHERE id = 2'] LOOP
        BEGIN
            SET LOCAL lock_timeout = '2ms';
            EXECUTE command;
        EXCEPTION WHEN lock_not_available THEN
        END;
    END LOOP;
END
$$;
COMMIT PREPARED 'holder';
COMMIT PREPARED 'sharer';
