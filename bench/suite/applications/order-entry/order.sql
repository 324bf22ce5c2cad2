\set buyer random(1, 1500)
\set good random(1, 5000)
BEGIN;
SELECT (1 + tax) * (1 - rebate) AS factor
  FROM depots, buyers WHERE depots.id = 1 AND buyers.id = :buyer \gset
UPDATE counters SET next_order = next_order + 1 WHERE depot = 1 AND id = 1
    RETURNING next_order - 1 AS number \gset
INSERT INTO orders VALUES (:number, :buyer);
INSERT INTO lines
SELECT :number, line, id, 5, 5 * price * :factor
  FROM generate_series(1, 8) AS line JOIN goods ON id = 1 + (:good + line * 577) % 5000;
UPDATE shelves SET held = CASE WHEN held < 15 THEN 100 ELSE held - units END, sold = sold + units
  FROM lines WHERE order_id = :number AND depot = 1 AND shelves.good = lines.good;
COMMIT;
