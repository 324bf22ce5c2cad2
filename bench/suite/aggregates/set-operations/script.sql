RESET enable_hashagg;
SELECT count(*) FROM (SELECT shopper FROM purchase UNION SELECT referrer FROM shopper) AS s;
SELECT count(*) FROM (SELECT id FROM shopper EXCEPT SELECT shopper FROM purchase) AS s;
SET enable_hashagg = off;
SELECT count(*) FROM (SELECT region FROM shopper INTERSECT ALL SELECT category FROM product) AS s;
SELECT count(*)
  FROM ((SELECT id FROM shopper UNION SELECT id FROM product UNION ALL SELECT id FROM region)
        EXCEPT ALL SELECT referrer::bigint FROM shopper) AS s;
