CREATE TABLE customer AS
SELECT id, md5(id::text) AS name, id % 20 AS region
  FROM generate_series(1, 200) AS id;

CREATE TABLE sale AS
SELECT id, 1 + id * 7919 % 200 AS customer, (id % 997 / 10.0)::numeric(8, 2) AS amount
  FROM generate_series(1, 4000) AS id;

-- Small enough for ANALYZE to read whole, so that both sides get one plan.
VACUUM (FREEZE, ANALYZE) customer, sale;
