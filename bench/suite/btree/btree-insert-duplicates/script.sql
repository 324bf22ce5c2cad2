TRUNCATE repeated_keys;
INSERT INTO repeated_keys SELECT region / 8, id FROM samples WHERE id <= 2000;
-- The freed heap space gives new rows a place in the middle of posting lists.
DELETE FROM repeated_keys WHERE id % 20 = 0;
VACUUM (INDEX_CLEANUP on) repeated_keys;
INSERT INTO repeated_keys SELECT 0, id FROM samples WHERE id <= 100;
