WITH gone AS (DELETE FROM spgist_read WHERE id <= 20 RETURNING *)
INSERT INTO spgist_read TABLE gone;
VACUUM (INDEX_CLEANUP on, PARALLEL 0) spgist_read;
-- An index whose root is still a leaf is vacuumed in another way.
INSERT INTO spgist_write SELECT * FROM spgist_read LIMIT 5;
DELETE FROM spgist_write;
VACUUM (INDEX_CLEANUP on, TRUNCATE off) spgist_write;
