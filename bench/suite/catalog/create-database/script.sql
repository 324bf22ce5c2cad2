CREATE DATABASE branch TEMPLATE template0 STRATEGY wal_log;
ALTER DATABASE branch OWNER TO keeper;
ALTER DATABASE branch RENAME TO outlet;
SELECT pg_database_size('outlet') > 0;
DROP DATABASE outlet WITH (FORCE);
