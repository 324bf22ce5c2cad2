TRUNCATE journal;
SET enable_seqscan = off;
INSERT INTO journal VALUES (0);
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT count(*) FROM journal WHERE id >= 0;
INSERT INTO journal SELECT id FROM generate_series(1, 1000) AS id;
COMMIT;
