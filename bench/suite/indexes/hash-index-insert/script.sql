TRUNCATE hash_write;
INSERT INTO hash_write
SELECT id, CASE WHEN id % 3 = 0 THEN 0 ELSE n END FROM specimens WHERE id <= 3000;
