SET allow_in_place_tablespaces = on;
CREATE TABLESPACE annex LOCATION '' WITH (random_page_cost = 2);
ALTER TABLESPACE annex SET (seq_page_cost = 0.5);
ALTER TABLESPACE annex RENAME TO wing;
CREATE TABLE drafts AS SELECT id FROM books;
CREATE INDEX ON drafts (id) TABLESPACE wing;
ALTER TABLE drafts SET TABLESPACE wing;
SELECT count(*) FROM drafts;
SELECT pg_tablespace_location(oid), pg_tablespace_size(oid) > 0, pg_tablespace_databases(oid)
  FROM pg_tablespace WHERE spcname = 'wing';
ALTER TABLE ALL IN TABLESPACE wing SET TABLESPACE pg_default;
DROP TABLE drafts;
DROP TABLESPACE wing;
ALTER DATABASE template1 CONNECTION LIMIT 10;
ALTER DATABASE template1 SET work_mem = '8MB';
ALTER DATABASE template1 RESET work_mem;
ALTER DATABASE template1 REFRESH COLLATION VERSION;
