CREATE EVENT TRIGGER starting ON ddl_command_start WHEN tag IN ('CREATE TABLE', 'DROP TABLE')
    EXECUTE FUNCTION read_event();
CREATE EVENT TRIGGER ending ON ddl_command_end EXECUTE FUNCTION read_event();
CREATE EVENT TRIGGER dropping ON sql_drop EXECUTE FUNCTION read_event();
CREATE EVENT TRIGGER rewriting ON table_rewrite EXECUTE FUNCTION read_event();
CREATE TABLE drafts (id int PRIMARY KEY, pages int DEFAULT 1);
ALTER TABLE drafts ALTER pages TYPE bigint;
GRANT SELECT ON drafts TO visitor;
ALTER DEFAULT PRIVILEGES IN SCHEMA attic REVOKE ALL ON TABLES FROM visitor;
DROP TABLE drafts;
ALTER EVENT TRIGGER starting DISABLE;
ALTER EVENT TRIGGER starting OWNER TO CURRENT_USER;
DROP EVENT TRIGGER starting, ending, dropping, rewriting;
