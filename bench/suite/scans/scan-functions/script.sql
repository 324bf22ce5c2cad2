SELECT count(*) FROM generate_series(1, 3000);
SELECT count(*)
  FROM ROWS FROM (generate_series(1::bigint, 2000, 2), generate_series(0.5, 200, 0.5),
                  unnest(array_fill(7, ARRAY[500]))) WITH ORDINALITY;
SELECT sum(n) FROM product, LATERAL generate_series(1, category) AS n;
SELECT count(*)
  FROM (SELECT generate_series(1, category), unnest(ARRAY[id, category]) FROM product) AS s;
SELECT sum(v) FROM product, LATERAL (VALUES (id), (category), (id * category)) AS t (v);
SELECT (SELECT max(n) FROM (SELECT generate_series(0, r.id) AS n) AS s) FROM region r;
