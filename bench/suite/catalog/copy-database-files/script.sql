SET allow_in_place_tablespaces = on;
CREATE TABLESPACE annex LOCATION '';
CREATE DATABASE branch TEMPLATE template0 STRATEGY file_copy;
ALTER DATABASE branch SET TABLESPACE annex;
DROP DATABASE branch;
DROP TABLESPACE annex;
