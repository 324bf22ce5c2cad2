BEGIN;
TRUNCATE integers_in;
COPY integers_in FROM 'files/integers.txt' (FREEZE);
COMMIT;
