INSERT INTO bundles SELECT id, NULL, body FROM originals;
UPDATE bundles SET id = -id;
UPDATE bundles SET body = body || '.' WHERE id >= -10;
UPDATE bundles SET whole = originals FROM originals WHERE originals.id = 1 AND bundles.id = -1;
SELECT count(*) FROM verify_heapam('bundles', check_toast => true);
DELETE FROM bundles;
VACUUM (TRUNCATE off) bundles;
