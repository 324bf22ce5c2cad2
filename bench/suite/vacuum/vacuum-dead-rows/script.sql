\set first random(1, 19000)
-- Swapping two regions keeps the size of the index steady, and rules out HOT.
UPDATE entries SET region = 9 - region WHERE k BETWEEN :first AND :first + 99;
VACUUM (INDEX_CLEANUP on, PARALLEL 0, TRUNCATE off) entries;
