-- A wholesaler that takes, charges for and ships orders, after the idea of TPC-C.

CREATE TABLE depots (id int PRIMARY KEY, tax numeric(4, 3), takings numeric(14, 2));
CREATE TABLE counters (depot int REFERENCES depots, id int, next_order int, takings numeric(14, 2),
                       PRIMARY KEY (depot, id)) WITH (fillfactor = 20);
CREATE TABLE buyers (id int PRIMARY KEY, surname text, given_name text, rebate numeric(3, 2),
                     owed numeric(14, 2), remarks text) WITH (fillfactor = 80);
CREATE INDEX ON buyers (surname, given_name);
CREATE TABLE goods (id int PRIMARY KEY, name text, price numeric(6, 2));
CREATE TABLE shelves (depot int, good int REFERENCES goods, held int, sold int,
                      PRIMARY KEY (depot, good)) WITH (fillfactor = 80);
CREATE TABLE orders (id int PRIMARY KEY, buyer int REFERENCES buyers, shipped bool DEFAULT false);
CREATE INDEX ON orders (buyer, id);
CREATE INDEX ON orders (id) WHERE NOT shipped;
CREATE TABLE lines (order_id int REFERENCES orders ON DELETE CASCADE, position int,
                    good int, units int, amount numeric(10, 2), PRIMARY KEY (order_id, position));

INSERT INTO depots VALUES (1, 0.075, 0);
INSERT INTO counters VALUES (1, 1, 1001, 0);
INSERT INTO buyers
SELECT id, 'family ' || id % 300, left(md5(id::text), 8), id % 20 / 100.0, 0, repeat('.', 100)
  FROM generate_series(1, 1500) AS id;
INSERT INTO goods SELECT id, 'good ' || id, 1 + id % 9000 / 100.0 FROM generate_series(1, 5000) AS id;
INSERT INTO shelves SELECT 1, id, 20 + id % 80, 0 FROM goods;
INSERT INTO orders SELECT id, 1 + id * 7 % 1500, id <= 900 FROM generate_series(1, 1000) AS id;
INSERT INTO lines
SELECT id, position, 1 + (id * 31 + position * 577) % 5000, 5, 100
  FROM orders, generate_series(1, 8) AS position ORDER BY 1, 2;

-- Each shipment also forgets an old order, which keeps the tables at one size.
CREATE PROCEDURE ship_order() LANGUAGE plpgsql AS $$
DECLARE
    oldest orders;
BEGIN
    SELECT * INTO STRICT oldest FROM orders WHERE NOT shipped ORDER BY id LIMIT 1 FOR UPDATE;
    UPDATE orders SET shipped = true WHERE id = oldest.id;
    UPDATE buyers SET owed = owed + (SELECT sum(amount) FROM lines WHERE order_id = oldest.id)
     WHERE id = oldest.buyer;
    DELETE FROM orders WHERE id = oldest.id - 900;
END
$$;

VACUUM (FREEZE, ANALYZE);
