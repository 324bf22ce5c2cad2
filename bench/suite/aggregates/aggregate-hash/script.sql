SET enable_sort = off;
SELECT product, line, count(*), sum(quantity) FROM item GROUP BY 1, 2 HAVING count(*) > 10;
