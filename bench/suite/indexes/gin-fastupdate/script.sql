SET enable_seqscan = off;
TRUNCATE gin_pending;
INSERT INTO gin_pending SELECT id, tags, doc, lexemes FROM specimens WHERE id <= 500;
SELECT count(*) FROM gin_pending WHERE tags @> '{1, 11}';
SELECT count(*) FROM gin_pending WHERE lexemes @@ 'x1:*' AND tags && '{0}';
SELECT gin_clean_pending_list('gin_pending_index');
