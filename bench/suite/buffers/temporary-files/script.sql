SET work_mem = '64kB';
SET temp_tablespaces = pg_default;
BEGIN;
DECLARE spilled SCROLL CURSOR WITH HOLD FOR SELECT * FROM parcels WHERE id <= 1500;
COMMIT;
MOVE FORWARD ALL IN spilled;
MOVE BACKWARD 500 IN spilled;
SELECT count(*) FROM pg_ls_tmpdir();
CLOSE spilled;
