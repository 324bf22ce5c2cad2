VACUUM (FULL) pg_db_role_setting;
REINDEX TABLE pg_am;
REINDEX SCHEMA attic;
