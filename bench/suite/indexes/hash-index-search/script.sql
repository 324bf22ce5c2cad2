SET enable_seqscan = off;
SET enable_bitmapscan = off;
SELECT sum((SELECT min(h.id) FROM hash_read AS h WHERE h.n = s.n)),
       sum((SELECT min(h.id) FROM hash_read AS h WHERE h.word = s.word))
  FROM specimens AS s WHERE id <= 300;
BEGIN;
DECLARE duplicates SCROLL CURSOR FOR SELECT id FROM hash_read WHERE kind = 3;
MOVE FORWARD ALL IN duplicates;
MOVE BACKWARD ALL IN duplicates;
COMMIT;
SET enable_bitmapscan = on;
SELECT count(*) FROM hash_read WHERE kind IN (1, 2);
