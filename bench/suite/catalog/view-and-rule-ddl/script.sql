CREATE VIEW cheap WITH (security_barrier) AS
SELECT id, title FROM books WHERE price < 10 WITH CASCADED CHECK OPTION;
CREATE OR REPLACE VIEW cheap AS SELECT id, title, price FROM books WHERE price < 20;
CREATE VIEW totals AS
WITH sums AS (SELECT author, sum(price) AS total FROM books GROUP BY author)
SELECT name, total, rank() OVER (ORDER BY total) FROM authors JOIN sums ON id = author
UNION ALL SELECT title, price, 0 FROM cheap WHERE id IN (SELECT generate_series(1, 3));
ALTER VIEW cheap ALTER price SET DEFAULT 5;
ALTER VIEW cheap SET (security_invoker = on, check_option = local);
CREATE RULE adding AS ON INSERT TO totals DO INSTEAD INSERT INTO authors VALUES (0, NEW.name);
ALTER RULE adding ON totals RENAME TO inserting;
DROP RULE inserting ON totals;
CREATE TABLE notes (id int);
CREATE RULE announce AS ON UPDATE TO notes WHERE NEW.id <> OLD.id DO ALSO SELECT 1;
ALTER TABLE notes DISABLE RULE announce;
BEGIN;
LOCK totals IN ACCESS SHARE MODE;
SELECT pg_relation_is_updatable('cheap', false), pg_column_is_updatable('cheap', 1::int2, false);
COMMIT;
DROP VIEW cheap CASCADE;
DROP TABLE notes;

CREATE MATERIALIZED VIEW totals AS
SELECT author, count(*) AS books FROM books GROUP BY author WITH NO DATA;
CREATE UNIQUE INDEX ON totals (author);
REFRESH MATERIALIZED VIEW totals;
REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
DROP MATERIALIZED VIEW totals;
