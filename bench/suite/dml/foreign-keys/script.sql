BEGIN;
INSERT INTO author SELECT generate_series(1, 30);
INSERT INTO book SELECT i, 1 + i % 20, 21 + i % 10 FROM generate_series(1, 80) AS i;
COMMIT;
UPDATE author SET id = -id WHERE id <= 5;
DELETE FROM author WHERE id > 25;
DELETE FROM author;
VACUUM (TRUNCATE off, INDEX_CLEANUP on) author, book;
