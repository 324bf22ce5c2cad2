SET enable_sort = off;
SET work_mem = '64kB';
SELECT cents, sum(quantity) FROM item WHERE line < 3 GROUP BY cents HAVING count(*) > 1;
