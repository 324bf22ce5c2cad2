-- The warnings say only that nothing can be replicated yet.
SET client_min_messages = error;
SET log_min_messages = error;
CREATE PUBLICATION prices FOR TABLE books (id, price) WHERE (id > 10), museum.visits
    WITH (publish = 'insert, update', publish_via_partition_root);
CREATE PUBLICATION everything FOR ALL TABLES;
CREATE PUBLICATION stock FOR TABLES IN SCHEMA shelves;
ALTER PUBLICATION prices ADD TABLE authors;
ALTER PUBLICATION prices SET (publish = 'insert, update, delete');
UPDATE books SET price = price WHERE id = 20;
SELECT count(*) FROM pg_publication_tables WHERE pubname IN ('prices', 'stock');
ALTER PUBLICATION prices SET TABLE books WHERE (id > 20), authors;
ALTER PUBLICATION prices DROP TABLE authors;
ALTER PUBLICATION stock DROP TABLES IN SCHEMA shelves;
ALTER PUBLICATION prices OWNER TO keeper;
DROP PUBLICATION prices, everything, stock;
CREATE SUBSCRIPTION feed CONNECTION 'dbname=unused' PUBLICATION prices
    WITH (connect = false, slot_name = NONE, streaming = on);
ALTER SUBSCRIPTION feed SET (binary = true);
ALTER SUBSCRIPTION feed ADD PUBLICATION stock WITH (refresh = false);
ALTER SUBSCRIPTION feed OWNER TO CURRENT_USER;
ALTER SUBSCRIPTION feed RENAME TO wire;
DROP SUBSCRIPTION wire;
