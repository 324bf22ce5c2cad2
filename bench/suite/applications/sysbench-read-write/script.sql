\set a random(1, 20000)
\set b random(1, 20000)
\set c random(1, 20000)
\set low random(1, 19900)
\set high :low + 99
BEGIN;
SELECT body FROM entries WHERE id = :a;
SELECT body FROM entries WHERE id = :b;
SELECT body FROM entries WHERE id = :c;
SELECT body FROM entries WHERE id >= :low AND id <= :high;
SELECT sum(k) FROM entries WHERE id >= :low AND id <= :high;
SELECT body FROM entries WHERE id >= :low AND id <= :high ORDER BY 1;
SELECT DISTINCT body FROM entries WHERE id >= :low AND id <= :high ORDER BY 1;
COMMIT;

\set a random(1, 20000)
\set b random(1, 20000)
\set c random(1, 20000)
BEGIN;
UPDATE entries SET k = :b WHERE id = :a;
UPDATE entries SET body = reverse(body) WHERE id = :b;
DELETE FROM entries WHERE id = :c;
INSERT INTO entries VALUES (:c, :a, :a::int % 10, :b::int % 500, repeat('new ', 24), 'replaced');
COMMIT;
