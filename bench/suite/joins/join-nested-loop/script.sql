SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_memoize = off;
SELECT sum(i.cents) FROM purchase p JOIN item i ON i.purchase = p.id WHERE p.id <= 800;
SELECT count(*) FROM product p JOIN region r ON p.weight < r.id;
