GRANT SELECT, INSERT, UPDATE (title) ON books TO keeper WITH GRANT OPTION;
SET ROLE keeper;
GRANT SELECT ON books TO visitor;
RESET ROLE;
GRANT USAGE ON SCHEMA museum TO visitor;
GRANT ALL ON SEQUENCE museum.tickets TO visitor;
GRANT EXECUTE ON ALL ROUTINES IN SCHEMA museum TO visitor;
GRANT USAGE ON TYPE museum.era TO visitor;
GRANT USAGE ON LANGUAGE plpgsql TO visitor;
GRANT USAGE ON FOREIGN DATA WRAPPER file_fdw TO visitor;
GRANT USAGE ON FOREIGN SERVER archive TO visitor;
GRANT TEMPORARY ON DATABASE postgres TO visitor;
GRANT CREATE ON TABLESPACE pg_default TO visitor;
GRANT SELECT ON LARGE OBJECT 5000 TO visitor;
GRANT SET ON PARAMETER log_statement TO visitor;
SELECT has_table_privilege(who, 'books', 'SELECT'), pg_has_role(who, 'keeper', 'MEMBER'),
       has_column_privilege(who, 'books', 'title', 'UPDATE'),
       has_any_column_privilege(who, 'authors', 'SELECT'),
       has_schema_privilege(who, 'museum', 'USAGE'),
       has_sequence_privilege(who, 'museum.tickets', 'USAGE'),
       has_function_privilege(who, 'pass_row()', 'EXECUTE'),
       has_type_privilege(who, 'museum.era', 'USAGE'),
       has_language_privilege(who, 'plpgsql', 'USAGE'),
       has_foreign_data_wrapper_privilege(who, 'file_fdw', 'USAGE'),
       has_server_privilege(who, 'archive', 'USAGE'),
       has_database_privilege(who, 'postgres', 'CONNECT'),
       has_tablespace_privilege(who, 'pg_default', 'CREATE'),
       has_parameter_privilege(who, 'log_statement', 'SET')
  FROM unnest('{keeper, visitor}'::name[]) AS who;
SELECT relacl, (aclexplode(relacl)).grantee, relacl @> 'visitor=r/keeper'::aclitem,
       acldefault('r', relowner)
  FROM pg_class WHERE oid = 'books'::regclass;
REVOKE ALL ON books FROM keeper CASCADE;
REVOKE ALL ON SCHEMA museum FROM visitor;
REVOKE ALL ON SEQUENCE museum.tickets FROM visitor;
REVOKE ALL ON ALL ROUTINES IN SCHEMA museum FROM visitor;
REVOKE ALL ON TYPE museum.era FROM visitor;
REVOKE ALL ON LANGUAGE plpgsql FROM visitor;
REVOKE ALL ON FOREIGN DATA WRAPPER file_fdw FROM visitor;
REVOKE ALL ON FOREIGN SERVER archive FROM visitor;
REVOKE ALL ON DATABASE postgres FROM visitor;
REVOKE ALL ON TABLESPACE pg_default FROM visitor;
REVOKE ALL ON LARGE OBJECT 5000 FROM visitor;
REVOKE ALL ON PARAMETER log_statement FROM visitor;
