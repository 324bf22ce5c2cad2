INSERT INTO gist_deep SELECT id, span, spot FROM specimens WHERE id <= 120;
DELETE FROM gist_deep;
VACUUM (INDEX_CLEANUP on, TRUNCATE off) gist_deep;
-- These new rows take the place of those that are deleted.
WITH gone AS (DELETE FROM gist_read WHERE id <= 3 RETURNING *) INSERT INTO gist_read TABLE gone;
VACUUM (INDEX_CLEANUP on, PARALLEL 0) gist_read;
