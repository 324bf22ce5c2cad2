BEGIN;
DO $$
BEGIN
    FOR row_id IN 1 .. 150 LOOP
        BEGIN
            UPDATE counters SET n = n + 1 WHERE id = row_id;
            IF row_id % 10 = 0 THEN
                RAISE 'undone';
            END IF;
        EXCEPTION WHEN raise_exception THEN
        END;
    END LOOP;
END
$$;
SAVEPOINT outer_point;
UPDATE counters SET n = 0 WHERE id = 200;
SAVEPOINT inner_point;
UPDATE counters SET n = 0 WHERE id = 201;
ROLLBACK TO inner_point;
RELEASE outer_point;
SELECT sum(n) FROM counters;
COMMIT AND CHAIN;
ROLLBACK;
