CREATE TABLE sales (region text, id int) PARTITION BY LIST (lower(region));
CREATE TABLE sales_other PARTITION OF sales DEFAULT;
INSERT INTO sales SELECT 'west', id FROM books;
CREATE TABLE sales_north PARTITION OF sales FOR VALUES IN ('north', NULL) PARTITION BY HASH (id);
CREATE TABLE sales_even PARTITION OF sales_north FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE sales_odd (LIKE sales);
ALTER TABLE sales_north ATTACH PARTITION sales_odd FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX ON sales (id);
ALTER TABLE sales ADD paid bool, ALTER id SET NOT NULL;
SELECT relid, pg_partition_root(relid), pg_get_partition_constraintdef(relid),
       (SELECT count(*) FROM pg_partition_ancestors(relid))
  FROM pg_partition_tree('sales');
ALTER TABLE sales DETACH PARTITION sales_other;
DROP TABLE sales, sales_other;
