SELECT count(*) FROM shopper WHERE id NOT IN (SELECT shopper FROM purchase);
SELECT count(*) FROM shopper
 WHERE (region, referrer) NOT IN (SELECT id, parent FROM region);
SELECT sum((SELECT max(total) FROM purchase p WHERE p.shopper = s.id)),
       count(ARRAY(SELECT id FROM shopper f WHERE f.referrer = s.id))
  FROM shopper s WHERE id <= 200;
SELECT count(*) FROM product p
 WHERE weight > (SELECT avg(weight) FROM product)
    OR id > ALL (SELECT r.id FROM region r WHERE r.parent = p.category)
    OR EXISTS (SELECT FROM region r WHERE r.id = p.id);
