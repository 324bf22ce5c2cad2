SET enable_hashjoin = off;
SET enable_nestloop = off;
SELECT count(*) FROM purchase p JOIN item i ON i.purchase = p.id WHERE p.id <= 2000;
SELECT count(*) FROM shopper s FULL JOIN product p ON p.category = s.region AND s.id < p.id;
SELECT count(*) FROM shopper a JOIN shopper b ON b.referrer = a.referrer;
