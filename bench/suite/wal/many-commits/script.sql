DO $$
BEGIN
    FOR account IN 1 .. 100 LOOP
        UPDATE accounts SET balance = balance + 1 WHERE id = account;
        COMMIT;
    END LOOP;
END
$$;
SELECT count(pg_xact_commit_timestamp(xmin)), count(pg_xact_commit_timestamp_origin(xmin)),
       pg_last_committed_xact() IS NULL
  FROM accounts WHERE id <= 100;
