\set id random(1, 400)
BEGIN;
SELECT name FROM product WHERE id = :id;
SELECT total FROM purchase WHERE id IN (:id, 2, 3, 4);
SELECT sum(cents) FROM item WHERE purchase = :id;
COMMIT;
SELECT count(*) FROM pg_stat_statements(false);
