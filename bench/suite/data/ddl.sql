-- A few standing objects for DDL to refer to, and a schema with one object of most kinds.

CREATE EXTENSION file_fdw;

CREATE ROLE keeper;
CREATE ROLE visitor;
GRANT CREATE ON DATABASE postgres TO keeper;
GRANT CREATE ON SCHEMA public TO keeper;
CREATE SCHEMA attic AUTHORIZATION keeper;

CREATE TABLE authors (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO authors SELECT id, 'author ' || id FROM generate_series(1, 20) AS id;
CREATE TABLE books (id int PRIMARY KEY, author int REFERENCES authors, title text, price numeric);
INSERT INTO books SELECT id, 1 + id % 20, 'title ' || id, id FROM generate_series(1, 50) AS id;

CREATE FUNCTION pass_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';

CREATE FUNCTION read_event() RETURNS event_trigger LANGUAGE plpgsql AS $$
BEGIN
    IF tg_event = 'ddl_command_end' THEN
        PERFORM * FROM pg_event_trigger_ddl_commands();
    ELSIF tg_event = 'sql_drop' THEN
        PERFORM * FROM pg_event_trigger_dropped_objects();
    ELSIF tg_event = 'table_rewrite' THEN
        PERFORM pg_event_trigger_table_rewrite_oid(), pg_event_trigger_table_rewrite_reason();
    END IF;
END
$$;

CREATE SCHEMA shelves;
SELECT format('CREATE TABLE shelves.%I (id int PRIMARY KEY, n int DEFAULT 0 CHECK (n >= 0))',
              'shelf_' || n)
  FROM generate_series(1, 40) AS n \gexec

CREATE SCHEMA museum;
SET search_path = museum, public;
CREATE TYPE era AS ENUM ('old', 'new');
CREATE TYPE size AS (width int, height int);
CREATE TYPE weights AS RANGE (subtype = float8);
CREATE DOMAIN year AS int CONSTRAINT not_future CHECK (VALUE < 3000);
CREATE COLLATION bytewise FROM "C";
CREATE CONVERSION western FOR 'LATIN1' TO 'UTF8' FROM iso8859_1_to_utf8;
CREATE TABLE exhibits (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    author int REFERENCES authors ON DELETE SET NULL,
    name text COLLATE bytewise NOT NULL DEFAULT 'untitled' UNIQUE,
    made year CHECK (made > 0),
    century int GENERATED ALWAYS AS (made / 100 + 1) STORED,
    era era, size size, weight weights, EXCLUDE USING gist (weight WITH &&));
CREATE INDEX exhibits_name ON exhibits (lower(name) DESC) INCLUDE (made) WHERE era = 'old';
CREATE STATISTICS exhibits_dates ON made, era FROM exhibits;
CREATE TRIGGER passing BEFORE UPDATE OF made ON exhibits
    FOR EACH ROW WHEN (NEW.made > OLD.made) EXECUTE FUNCTION pass_row();
CREATE POLICY old_only ON exhibits TO visitor USING (era = 'old');
CREATE TABLE visits (day date, n int) PARTITION BY RANGE (day);
CREATE TABLE visits_early PARTITION OF visits FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
CREATE VIEW guide AS SELECT e.name, a.name AS author
  FROM exhibits AS e LEFT JOIN authors AS a ON a.id = e.author;
CREATE RULE fixed AS ON DELETE TO guide DO INSTEAD NOTHING;
CREATE MATERIALIZED VIEW eras AS SELECT era, count(*) FROM exhibits GROUP BY era;
CREATE SEQUENCE tickets;
CREATE FUNCTION area(size) RETURNS int LANGUAGE sql IMMUTABLE RETURN $1.width * $1.height;
CREATE PROCEDURE dust(times int DEFAULT 1) LANGUAGE plpgsql AS 'BEGIN END';
CREATE AGGREGATE total(int) (sfunc = int4pl, stype = int);
CREATE CAST (size AS int) WITH FUNCTION area(size);
CREATE OPERATOR === (leftarg = int, rightarg = int, function = int4eq);
CREATE OPERATOR CLASS plain_ops FOR TYPE int USING hash AS OPERATOR 1 ===, FUNCTION 1 hashint4;
CREATE ACCESS METHOD plain_heap TYPE TABLE HANDLER heap_tableam_handler;
CREATE TEXT SEARCH PARSER words
    (start = prsd_start, gettoken = prsd_nexttoken, end = prsd_end, lextypes = prsd_lextype);
CREATE TEXT SEARCH TEMPLATE as_is (init = dsimple_init, lexize = dsimple_lexize);
CREATE TEXT SEARCH DICTIONARY as_is (template = as_is);
CREATE TEXT SEARCH CONFIGURATION labels (parser = words);
CREATE SERVER archive FOREIGN DATA WRAPPER file_fdw;
CREATE USER MAPPING FOR keeper SERVER archive;
CREATE FOREIGN TABLE loans (id int) SERVER archive OPTIONS (filename '/dev/null');
ALTER DEFAULT PRIVILEGES IN SCHEMA museum GRANT SELECT ON TABLES TO visitor;
GRANT SELECT, UPDATE (name) ON exhibits TO visitor;
COMMENT ON TABLE exhibits IS 'what is on show';
SELECT lo_create(5000);

-- This hides the warning that wal_level is too low to publish.
SET client_min_messages = error;
CREATE PUBLICATION news FOR TABLE authors WHERE (id > 0), TABLES IN SCHEMA attic;
RESET client_min_messages;
RESET search_path;

-- The address of one object from each catalog
CREATE TABLE addresses AS
SELECT classid, max(objid) AS objid FROM pg_depend GROUP BY classid
UNION SELECT tableoid, oid FROM pg_authid WHERE rolname = 'keeper'
UNION SELECT tableoid, oid FROM pg_database WHERE datname = 'postgres'
UNION SELECT tableoid, oid FROM pg_tablespace WHERE spcname = 'pg_default'
UNION SELECT tableoid, oid FROM pg_namespace WHERE nspname = 'museum'
UNION SELECT tableoid, oid FROM pg_publication
UNION SELECT tableoid, oid FROM pg_am WHERE amname = 'plain_heap'
UNION SELECT 'pg_largeobject'::regclass, 5000
UNION SELECT tableoid, oid FROM pg_class
       WHERE relname IN ('exhibits', 'exhibits_name', 'guide', 'eras', 'tickets')
UNION SELECT tableoid, oid FROM pg_constraint WHERE conname = 'not_future'
ORDER BY 1, 2;

VACUUM (FREEZE, ANALYZE);
