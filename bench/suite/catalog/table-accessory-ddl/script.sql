CREATE TRIGGER passing BEFORE INSERT OR UPDATE OF title ON books
    FOR EACH ROW WHEN (NEW.price > 0) EXECUTE FUNCTION pass_row('argument');
CREATE OR REPLACE TRIGGER passing AFTER UPDATE ON books REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION pass_row();
CREATE CONSTRAINT TRIGGER late AFTER DELETE ON books FROM authors DEFERRABLE
    FOR EACH ROW EXECUTE FUNCTION pass_row();
ALTER TABLE books DISABLE TRIGGER passing, ENABLE ALWAYS TRIGGER late;
ALTER TRIGGER passing ON books RENAME TO idle;
DROP TRIGGER idle ON books;
DROP TRIGGER late ON books;
ALTER TABLE books ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY known ON books AS RESTRICTIVE FOR UPDATE TO visitor
    USING (author IN (SELECT id FROM authors)) WITH CHECK (price > 0);
ALTER POLICY known ON books TO visitor, keeper USING (author > 0);
ALTER POLICY known ON books RENAME TO attributed;
SELECT row_security_active('books');
DROP POLICY attributed ON books;
ALTER TABLE books DISABLE ROW LEVEL SECURITY, NO FORCE ROW LEVEL SECURITY;
CREATE STATISTICS prices (ndistinct, mcv) ON author, round(price) FROM books;
ALTER STATISTICS prices SET STATISTICS 10;
ALTER STATISTICS prices SET SCHEMA attic;
DROP STATISTICS attic.prices;

CREATE SEQUENCE numbers AS int START 10 INCREMENT 5 MAXVALUE 500 CYCLE CACHE 2;
SELECT max(nextval('numbers')) FROM books, generate_series(1, 10);
SELECT currval('numbers'), lastval(), setval('numbers', 20), setval('numbers', 30, false);
ALTER SEQUENCE numbers AS bigint NO MAXVALUE RESTART OWNED BY books.id;
ALTER SEQUENCE numbers SET UNLOGGED;
SELECT pg_get_serial_sequence('books', 'id'), pg_sequence_last_value('numbers'),
       pg_sequence_parameters('numbers'::regclass), last_value
  FROM numbers;
DISCARD SEQUENCES;
DROP SEQUENCE numbers;
