-- Sales from makers to shops in several countries, after the idea of TPC-H.

CREATE FUNCTION pick(id int, salt int, size int) RETURNS int LANGUAGE sql IMMUTABLE
    AS 'SELECT 1 + (hashint4(id * 16 + salt) & 2147483647) % size';

CREATE TABLE countries AS
SELECT id, 'country ' || id AS name, 'zone ' || id % 4 AS zone FROM generate_series(1, 20) AS id;
CREATE TABLE makers AS
SELECT id, 'maker ' || id AS name, pick(id, 0, 20) AS country FROM generate_series(1, 50) AS id;
CREATE TABLE shops AS
SELECT id, 'shop ' || id AS name, pick(id, 1, 20) AS country,
       (ARRAY['food', 'tools', 'toys', 'books'])[pick(id, 2, 4)] AS trade,
       round(pick(id, 3, 900000) / 100.0, 2) AS credit
  FROM generate_series(1, 300) AS id;
CREATE TABLE products AS
SELECT id, (ARRAY['red', 'green', 'blue'])[pick(id, 4, 3)] || ' ' ||
           (ARRAY['tin', 'oak', 'wool', 'glass'])[pick(id, 5, 4)] AS finish,
       pick(id, 6, 50) AS size, round(pick(id, 7, 5000) / 100.0, 2) AS cost
  FROM generate_series(1, 400) AS id;
CREATE TABLE invoices AS
SELECT id, pick(id, 8, 250) AS shop, date '2020-01-01' + pick(id, 9, 1460) AS issued,
       pick(id, 10, 5) AS urgency
  FROM generate_series(1, 1500) AS id;
CREATE TABLE sales AS
SELECT n AS id, invoices.id AS invoice, pick(n, 11, 400) AS product, pick(n, 12, 50) AS maker,
       pick(n, 13, 40) AS units, round(pick(n, 14, 400000) / 100.0, 2) AS gross,
       round(pick(n, 15, 10) / 100.0, 2) AS rebate, issued + pick(n, 0, 90) AS sent,
       issued + 45 AS promised, (ARRAY['rail', 'road', 'sea'])[pick(n, 1, 3)] AS route
  FROM generate_series(1, 6000) AS n JOIN invoices ON invoices.id = (n + 3) / 4
 ORDER BY n;

ALTER TABLE countries ADD PRIMARY KEY (id);
ALTER TABLE makers ADD PRIMARY KEY (id), ADD FOREIGN KEY (country) REFERENCES countries;
ALTER TABLE shops ADD PRIMARY KEY (id), ADD FOREIGN KEY (country) REFERENCES countries;
ALTER TABLE products ADD PRIMARY KEY (id);
ALTER TABLE invoices ADD PRIMARY KEY (id), ADD FOREIGN KEY (shop) REFERENCES shops;
ALTER TABLE sales ADD PRIMARY KEY (id), ADD FOREIGN KEY (invoice) REFERENCES invoices,
    ADD FOREIGN KEY (product) REFERENCES products, ADD FOREIGN KEY (maker) REFERENCES makers;
CREATE INDEX ON sales (invoice);
CREATE INDEX ON sales (product);

VACUUM (FREEZE, ANALYZE);
