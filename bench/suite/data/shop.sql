-- A small shop.  ANALYZE reads every table whole, so that each load gives the same plans.

CREATE TABLE region (id int PRIMARY KEY, parent int, name text NOT NULL);
INSERT INTO region
SELECT i, nullif(i / 3, 0), 'region ' || i FROM generate_series(1, 40) AS i;

CREATE TABLE shopper (id int PRIMARY KEY, region int NOT NULL, referrer int, name text NOT NULL);
INSERT INTO shopper
SELECT i, 1 + i * 17 % 40, nullif(i / 4, 0), initcap(left(md5(i::text), 12))
  FROM generate_series(1, 1000) AS i;
CREATE INDEX ON shopper (referrer);

CREATE TABLE product (id int PRIMARY KEY, category int NOT NULL, weight float8, name text);
INSERT INTO product
SELECT i, i % 12, i * 37 % 900 / 8.0, 'product ' || left(md5(i::text), 8)
  FROM generate_series(1, 400) AS i;

CREATE TABLE purchase (
    id int PRIMARY KEY,
    shopper int NOT NULL,
    day date NOT NULL,
    status text NOT NULL,
    total numeric(10, 2) NOT NULL,
    note text
);
INSERT INTO purchase
SELECT i, 1 + i * 7919 % 901, date '2020-01-01' + i / 10,
       (ARRAY['new', 'paid', 'paid', 'sent', 'sent', 'sent', 'returned'])[1 + i % 7],
       i * 6151 % 99991 / 100.0, CASE WHEN i % 5 > 0 THEN md5(i::text) END
  FROM generate_series(1, 4000) AS i;
CREATE INDEX ON purchase (shopper);
CREATE INDEX ON purchase (day);

CREATE TABLE item (
    purchase int,
    line int,
    product int NOT NULL,
    quantity int NOT NULL,
    cents bigint NOT NULL,
    PRIMARY KEY (purchase, line)
);
INSERT INTO item
SELECT 1 + i / 3, 1 + i % 3, 1 + i * 131 % 397, 1 + i % 11, hashint4(i) & 1048575
  FROM generate_series(0, 11999) AS i;
CREATE INDEX ON item (product);

CREATE DOMAIN percent AS int NOT NULL CHECK (VALUE BETWEEN 0 AND 100);
CREATE DOMAIN code AS varchar(12) CHECK (VALUE <> '');
CREATE TYPE offer AS (label code, discount percent);

VACUUM (FREEZE, ANALYZE) region, shopper, product, purchase, item;
