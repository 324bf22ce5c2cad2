\set k random(2000, 20000)
SELECT sum(day) FROM (SELECT day FROM entries WHERE k < :k ORDER BY k DESC LIMIT 1000) AS latest;
SELECT min(k), max(k) FROM entries;
SELECT id FROM entries WHERE (region, day) < (5, 100) ORDER BY region DESC, day DESC LIMIT 50;
SELECT id FROM entries WHERE (region, day) >= (5, 100) AND day IS NOT NULL
 ORDER BY region, day LIMIT 50;
