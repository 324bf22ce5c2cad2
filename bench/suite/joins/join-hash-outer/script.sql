SET enable_mergejoin = off;
SET enable_nestloop = off;
SELECT count(r.id) FROM shopper s LEFT JOIN region r ON r.id = s.referrer;
SELECT count(p.id) FROM purchase p RIGHT JOIN shopper s ON s.id = p.shopper;
SELECT count(*) FROM purchase p FULL JOIN shopper s ON s.name = p.note AND s.id = p.shopper;
