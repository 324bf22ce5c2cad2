\set id random(1, 400)
\startpipeline
SELECT name FROM product WHERE id = :id;
SELECT name FROM shopper WHERE id = :id;
SELECT total FROM purchase WHERE id = :id;
SELECT cents FROM item WHERE purchase = :id AND line = 1;
SELECT cents FROM item WHERE purchase = :id AND line = 2;
SELECT cents FROM item WHERE purchase = :id AND line = 3;
\endpipeline
