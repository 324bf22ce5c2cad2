SET enable_seqscan = off;
SET enable_bitmapscan = off;
INSERT INTO hash_write SELECT id, 0 FROM specimens WHERE id <= 900;
DELETE FROM hash_write WHERE n = 0 AND id % 2 = 0;
-- This scan marks the dead entries, so that the next inserts can remove them.
SELECT count(*) FROM hash_write WHERE n = 0;
INSERT INTO hash_write SELECT id, 0 FROM specimens WHERE id <= 100;
DELETE FROM hash_write WHERE n = 0 AND id < 850;
VACUUM (INDEX_CLEANUP on, TRUNCATE off) hash_write;
DELETE FROM hash_write WHERE n = 0;
VACUUM (INDEX_CLEANUP on, TRUNCATE off) hash_write, hash_read;
