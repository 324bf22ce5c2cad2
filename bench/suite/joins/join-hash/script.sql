SET enable_mergejoin = off;
SET enable_nestloop = off;
SELECT count(*), sum(p.shopper) FROM item i JOIN purchase p ON p.id = i.purchase;
