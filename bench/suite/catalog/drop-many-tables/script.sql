DO $$
BEGIN
    CREATE SCHEMA crowd;
    FOR n IN 1 .. 30 LOOP
        EXECUTE format('CREATE TABLE crowd.t%s (a int, b int, c int, d int)', n);
    END LOOP;
END
$$;
SET client_min_messages = warning;
DROP SCHEMA crowd CASCADE;
