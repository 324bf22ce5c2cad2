\set buyer random(1, 1500)
BEGIN READ ONLY;
SELECT surname, owed FROM buyers WHERE id = :buyer;
SELECT good, units, amount FROM lines
 WHERE order_id = (SELECT max(id) FROM orders WHERE buyer = :buyer);
SELECT count(DISTINCT good) FROM lines JOIN shelves USING (good)
 WHERE order_id >= (SELECT next_order - 10 FROM counters WHERE depot = 1 AND id = 1)
   AND order_id < (SELECT next_order FROM counters WHERE depot = 1 AND id = 1)
   AND depot = 1 AND held < 30;
COMMIT;
