\set k random(1, 15000)
SELECT sum(k) FROM entries WHERE k BETWEEN :k AND :k + 2999;
SELECT sum(day) FROM entries WHERE region = 3;
