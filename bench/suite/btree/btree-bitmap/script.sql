\set k random(1, 15000)
SELECT sum(day) FROM entries WHERE k BETWEEN :k AND :k + 999 AND region = 3;
SELECT sum(day) FROM entries WHERE k BETWEEN :k AND :k + 299 OR id < 300;
