SELECT count(product_name(id)), max(larger(id, weight)) FROM product WHERE id <= 150;
SELECT sum(l.cents) FROM region, lines_of(id) AS l;
SELECT lines_of(id) FROM region;
SELECT count((home_of(s)).name) FROM shopper s WHERE id <= 50;
