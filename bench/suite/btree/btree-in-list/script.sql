\set k random(1, 10000)
SELECT sum(day) FROM entries
 WHERE k = ANY (ARRAY(SELECT :k::int + step * step FROM generate_series(1, 90) AS step));
SELECT count(*) FROM entries WHERE region IN (1, 4, 7) AND day IN (3, 5, 80, 81, 250, 499);
SELECT day FROM entries
 WHERE region = ANY ('{1, 2, 3}') AND region = ANY ('{2, 3, 9}'::int8[]) AND region > 1
   AND day < ANY ('{3, 6}')
 ORDER BY region DESC, day DESC;
