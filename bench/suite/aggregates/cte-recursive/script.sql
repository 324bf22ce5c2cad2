WITH RECURSIVE tree AS (
    SELECT id, 0 AS depth FROM shopper WHERE referrer IS NULL
    UNION ALL
    SELECT s.id, depth + 1 FROM tree t JOIN shopper s ON s.referrer = t.id
), level AS MATERIALIZED (SELECT depth, count(*) AS n FROM tree GROUP BY depth)
SELECT a.depth, b.n / a.n FROM level a JOIN level b ON b.depth = a.depth + 1;

WITH RECURSIVE orbit (n) AS (VALUES (1) UNION SELECT n * 11 % 2003 FROM orbit)
SELECT count(*) FROM orbit;

WITH RECURSIVE walk AS (
    SELECT id FROM region WHERE parent IS NULL
    UNION ALL
    SELECT r.id FROM walk w JOIN region r ON r.parent = w.id
) SEARCH DEPTH FIRST BY id SET place CYCLE id SET looped USING path
SELECT id FROM walk ORDER BY place;
