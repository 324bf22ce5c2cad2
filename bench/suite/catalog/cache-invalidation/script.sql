BEGIN;
GRANT SELECT ON ALL TABLES IN SCHEMA shelves TO visitor;
DO $$
BEGIN
    FOR n IN 1 .. 40 LOOP
        EXECUTE format('SELECT n FROM shelves.%I WHERE id = 1', 'shelf_' || n);
    END LOOP;
END
$$;
REVOKE SELECT ON ALL TABLES IN SCHEMA shelves FROM visitor;
COMMIT;

SELECT count(to_regclass('shelves.shelf_' || id)), count(to_regclass('missing_' || id)),
       count(to_regtype('museum.era')), count(to_regproc('pass_row')),
       count(to_regprocedure('museum.area(museum.size)')), count(to_regoperator('+(int,int)')),
       count(to_regoper('museum.===')), count(to_regnamespace('museum')),
       count(to_regrole('keeper')), count(to_regcollation('museum.bytewise'))
  FROM books;
SELECT oid::regclass, pg_table_is_visible(oid), reltype::regtype, relowner::regrole,
       relnamespace::regnamespace, pg_type_is_visible(reltype)
  FROM pg_class WHERE relname >= 'shelf_' AND relname < 'shelg';
SELECT pg_function_is_visible('museum.area'::regproc),
       pg_operator_is_visible('museum.===(int,int)'::regoperator),
       pg_collation_is_visible('museum.bytewise'::regcollation),
       pg_ts_config_is_visible('museum.labels'::regconfig),
       pg_ts_dict_is_visible('museum.as_is'::regdictionary),
       'museum.area(museum.size)'::regprocedure, 'museum.area'::regproc,
       'museum.==='::regoper, '+(int,int)'::regoperator, 'museum.bytewise'::regcollation,
       'museum.labels'::regconfig, 'museum.as_is'::regdictionary, current_schemas(true);
