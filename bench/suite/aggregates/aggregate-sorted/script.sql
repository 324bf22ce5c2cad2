SET enable_hashagg = off;
SELECT purchase, sum(quantity) FROM item GROUP BY purchase HAVING sum(quantity) > 29;
SELECT count(*) FROM (SELECT shopper FROM purchase GROUP BY shopper) AS s;
SELECT DISTINCT ON (region) region, name FROM shopper ORDER BY region, id DESC;
