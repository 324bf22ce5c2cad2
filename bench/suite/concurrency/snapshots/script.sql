DO $$
BEGIN
    FOR turn IN 1 .. 100 LOOP
        PERFORM pg_current_xact_id(), pg_current_snapshot();
        COMMIT;
    END LOOP;
END
$$;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT length(pg_export_snapshot()) > 0, pg_current_xact_id_if_assigned();
SELECT pg_visible_in_snapshot(pg_current_xact_id(), pg_current_snapshot()::text::pg_snapshot),
       pg_xact_status(pg_current_xact_id()), age(xmin) > 0, mxid_age('1') >= 0
  FROM counters WHERE id = 1;
DECLARE held CURSOR WITH HOLD FOR SELECT n FROM counters WHERE id <= 10;
COMMIT;
CLOSE held;
