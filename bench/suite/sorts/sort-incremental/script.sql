SET enable_sort = off;
SELECT id FROM purchase ORDER BY day, shopper OFFSET 4000;
SELECT *
  FROM (SELECT id / 500 AS batch, shopper FROM purchase ORDER BY 1 OFFSET 0) AS s
 ORDER BY batch, shopper
OFFSET 4000;
