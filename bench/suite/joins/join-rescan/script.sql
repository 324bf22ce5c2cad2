SELECT (SELECT count(*) FROM region a JOIN region b ON b.parent = a.id AND b.id > r.id),
       (SELECT count(*) FROM region a FULL JOIN (SELECT r.id) AS b USING (id)),
       (SELECT max(n) FROM (SELECT count(*) AS n FROM region WHERE id > r.id GROUP BY parent) s),
       (SELECT max(n) FROM (SELECT rank() OVER (ORDER BY parent) + r.id AS n FROM region) s),
       ARRAY(SELECT id FROM region WHERE id < r.id EXCEPT SELECT parent FROM region),
       ARRAY(SELECT parent FROM region WHERE id < r.id UNION SELECT r.parent ORDER BY 1),
       ARRAY(SELECT id FROM purchase WHERE day > date '2020-01-01' + r.id
              ORDER BY day, total LIMIT 3),
       ARRAY(SELECT id FROM shopper WHERE id > r.id
             UNION ALL SELECT id FROM product ORDER BY 1 LIMIT 3),
       ARRAY((SELECT id FROM shopper WHERE id > r.id ORDER BY id)
             UNION ALL (SELECT id FROM product ORDER BY id) ORDER BY 1 LIMIT 3),
       (SELECT count(*) FROM purchase WHERE shopper = r.id OR id = r.id),
       (WITH RECURSIVE up AS (SELECT r.parent AS id
                              UNION SELECT parent FROM region JOIN up USING (id))
        SELECT count(*) FROM up)
  FROM region r;
SET enable_hashjoin = off;
SET enable_hashagg = off;
SELECT (SELECT count(*) FROM region a JOIN region b ON b.parent = a.parent AND b.id > r.id),
       (SELECT count(*) FROM region a JOIN region b ON b.id < a.parent AND a.id = r.id),
       ARRAY(SELECT parent FROM region WHERE id < r.id GROUP BY parent),
       ARRAY(SELECT id FROM region WHERE id < r.id INTERSECT SELECT parent FROM region)
  FROM region r;
RESET enable_hashjoin;
RESET enable_hashagg;
