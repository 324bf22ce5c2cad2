SELECT count(*) FROM shopper s
 WHERE EXISTS (SELECT FROM purchase p WHERE p.shopper = s.id AND p.status = 'returned');
SELECT count(*) FROM shopper s WHERE NOT EXISTS (SELECT FROM purchase p WHERE p.shopper = s.id);
SELECT count(*) FROM product WHERE id IN (SELECT product FROM item WHERE quantity = 11);
SELECT count(*) FROM region r WHERE NOT EXISTS (SELECT FROM product p WHERE p.weight > r.id * 3);
