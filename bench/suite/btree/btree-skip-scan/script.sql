\set day random(0, 490)
SELECT count(*) FROM entries WHERE day = :day;
SELECT region FROM entries
 WHERE region > 2 AND region < 8 AND day BETWEEN :day AND :day + 2
 ORDER BY region DESC, day DESC;
