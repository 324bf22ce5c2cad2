SELECT * FROM event WHERE city = 5 AND at > '2020-02-01' AND country = 0 AND done;
SELECT * FROM event WHERE city = 1 OR city = 2 OR (country = 3 AND amount < 5) OR id = 9;
SELECT * FROM event WHERE kind LIKE 'kind 12%' AND lower(kind) = 'kind 121' AND code = 'b';
SELECT * FROM event WHERE tags @> '{3}' AND span && '[1, 50)' AND host <<= '10.0.0.0/28';
SELECT * FROM event WHERE (city, at) > (98, '2020-03-01') ORDER BY city, at LIMIT 10;
SELECT amount FROM event WHERE 3 = country AND id = ANY ('{1, 5, 30}') AND at IS NOT NULL;
SELECT min(at), max(id) FROM event;
SELECT * FROM event e JOIN t1 ON (e.city = 1 AND t1.a = 2) OR (e.city = 3 AND t1.a = 4);
