SET enable_hashjoin = off;
SET enable_mergejoin = off;
RESET work_mem;
SELECT sum(p.weight) FROM item i JOIN product p ON p.id = i.product WHERE i.purchase <= 2000;
SET work_mem = '64kB';
SELECT count(s.name)
  FROM purchase p LEFT JOIN shopper s ON s.id = p.shopper
 WHERE p.id <= 1500;
