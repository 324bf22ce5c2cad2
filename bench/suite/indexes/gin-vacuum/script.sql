WITH gone AS (DELETE FROM gin_read WHERE tags @> '{500}' RETURNING *)
INSERT INTO gin_read TABLE gone;
VACUUM (INDEX_CLEANUP on, PARALLEL 0, TRUNCATE off) gin_read;

SET enable_seqscan = off;
REINDEX INDEX gin_common_index;
SELECT count(*) FROM gin_common WHERE tags @> '{1, 2}';
WITH gone AS (DELETE FROM gin_common WHERE tags @> '{2}' RETURNING *)
INSERT INTO gin_common TABLE gone;
VACUUM (INDEX_CLEANUP on, TRUNCATE off) gin_common;
