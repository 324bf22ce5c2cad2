\set region random(0, 19)
SELECT c.name, count(*), sum(s.amount)
  FROM sale s JOIN customer c ON c.id = s.customer
 WHERE c.region <> :region
 GROUP BY c.name
 ORDER BY 3 DESC, 1
 LIMIT 10;
