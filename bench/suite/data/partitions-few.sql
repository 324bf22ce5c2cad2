-- Tables that are partitioned by range, list and hash, into at most 16 parts.

CREATE TABLE visit (id int PRIMARY KEY, site int, seconds int) PARTITION BY RANGE (id);
CREATE TABLE click (visit int, page int) PARTITION BY RANGE (visit);
CREATE INDEX ON click (visit);
SELECT format('CREATE TABLE %1$s_%2$s PARTITION OF %1$s FOR VALUES FROM (%3$s) TO (%4$s)',
              name, n, n * 250, n * 250 + 250)
  FROM unnest('{visit, click}'::text[]) AS name, generate_series(0, 15) AS n \gexec
INSERT INTO visit SELECT i, i % 12, i * 31 % 600 FROM generate_series(0, 3999) AS i;
INSERT INTO click SELECT i * 7 % 4000, i % 50 FROM generate_series(0, 5999) AS i;

CREATE TABLE stock (site int, sku int, units int) PARTITION BY LIST (site);
CREATE TABLE stock_north PARTITION OF stock FOR VALUES IN (0, 1, 2) PARTITION BY HASH (sku);
SELECT format('CREATE TABLE stock_north_%1$s PARTITION OF stock_north
                  FOR VALUES WITH (MODULUS 4, REMAINDER %1$s)', n)
  FROM generate_series(0, 3) AS n \gexec
CREATE TABLE stock_south PARTITION OF stock FOR VALUES IN (3, 4, 5, NULL);
-- Its columns are in another order, so rows are converted on their way in and out.
CREATE TABLE stock_west (units int, sku int, site int);
ALTER TABLE stock ATTACH PARTITION stock_west FOR VALUES IN (6, 7, 8);
CREATE TABLE stock_other PARTITION OF stock DEFAULT;
INSERT INTO stock SELECT i % 12, i, 10 FROM generate_series(1, 600) AS i;

CREATE TABLE site (id int, name text) PARTITION BY LIST (id);
CREATE TABLE site_north PARTITION OF site FOR VALUES IN (0, 1, 2);
CREATE TABLE site_south PARTITION OF site FOR VALUES IN (3, 4);
CREATE TABLE site_west PARTITION OF site FOR VALUES IN (6, 7, 8);
INSERT INTO site SELECT i, 'site ' || i FROM generate_series(0, 8) AS i WHERE i <> 5;

CREATE TABLE review (visit int, stars int) PARTITION BY RANGE (visit);
CREATE TABLE review_0 PARTITION OF review FOR VALUES FROM (0) TO (200);
CREATE TABLE review_1 PARTITION OF review FOR VALUES FROM (250) TO (450);
INSERT INTO review SELECT i, i % 5 FROM generate_series(0, 449) AS i WHERE i % 250 < 200;

VACUUM (FREEZE, ANALYZE);
