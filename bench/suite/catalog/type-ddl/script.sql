CREATE TYPE mood AS ENUM ('low', 'high');
ALTER TYPE mood ADD VALUE 'level' BEFORE 'high';
ALTER TYPE mood RENAME VALUE 'low' TO 'flat';
CREATE TYPE reading AS (mood mood, level int);
ALTER TYPE reading ADD ATTRIBUTE note text, ALTER ATTRIBUTE level TYPE bigint;
ALTER TYPE reading RENAME ATTRIBUTE note TO remark;
ALTER TYPE reading OWNER TO keeper;
CREATE TYPE levels AS RANGE (subtype = float8, subtype_diff = float8mi);
ALTER TYPE mood RENAME TO temper;
ALTER TYPE temper SET SCHEMA attic;
CREATE TYPE code;
CREATE FUNCTION code_in(cstring, oid, int) RETURNS code LANGUAGE internal STRICT AS 'varcharin';
CREATE FUNCTION code_out(code) RETURNS cstring LANGUAGE internal STRICT AS 'varcharout';
CREATE FUNCTION code_recv(internal) RETURNS code LANGUAGE internal STRICT AS 'textrecv';
CREATE FUNCTION code_send(code) RETURNS bytea LANGUAGE internal STRICT AS 'textsend';
CREATE TYPE code (input = code_in, output = code_out, receive = code_recv, send = code_send,
                  typmod_in = varchartypmodin, typmod_out = varchartypmodout,
                  internallength = variable, storage = extended, category = 'S', default = '');
ALTER TYPE code SET (storage = main, analyze = ts_typanalyze, subscript = raw_array_subscript_handler);
CREATE CAST (code AS text) WITHOUT FUNCTION AS IMPLICIT;
DROP CAST (code AS text);
DROP TYPE reading, attic.temper, levels, code CASCADE;

CREATE DOMAIN amount AS numeric(8, 2) DEFAULT 0 CONSTRAINT sane CHECK (VALUE >= 0);
CREATE DOMAIN fee AS amount NOT NULL;
CREATE TABLE charges AS SELECT price::amount, price::fee AS fee FROM books;
ALTER DOMAIN amount SET DEFAULT 1;
ALTER DOMAIN amount SET NOT NULL;
ALTER DOMAIN amount ADD CONSTRAINT small CHECK (VALUE < 1000) NOT VALID;
ALTER DOMAIN amount VALIDATE CONSTRAINT small;
ALTER DOMAIN amount RENAME CONSTRAINT small TO modest;
ALTER DOMAIN amount DROP CONSTRAINT modest;
ALTER DOMAIN amount DROP NOT NULL;
ALTER DOMAIN amount OWNER TO keeper;
ALTER DOMAIN fee SET SCHEMA attic;
DROP DOMAIN amount CASCADE;
DROP TABLE charges;
