CREATE FUNCTION markup(price numeric, rate numeric DEFAULT 1.2) RETURNS numeric
    LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN price * rate;
CREATE FUNCTION titles(VARIADIC ids int[]) RETURNS TABLE (id int, title text)
    LANGUAGE sql STABLE ROWS 5 AS 'SELECT id, title FROM books WHERE id = ANY (ids)';
CREATE FUNCTION same(anyelement) RETURNS anyelement LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
CREATE OR REPLACE FUNCTION same(anyelement) RETURNS anyelement LANGUAGE sql AS 'SELECT $1';
CREATE PROCEDURE bump(INOUT n int) LANGUAGE plpgsql SET work_mem = '1MB'
    AS 'BEGIN n = n + 1; END';
ALTER FUNCTION markup COST 5 STRICT SECURITY DEFINER SET search_path = public;
ALTER FUNCTION markup RESET search_path;
ALTER FUNCTION titles SUPPORT array_unnest_support;
ALTER FUNCTION markup RENAME TO with_tax;
ALTER FUNCTION with_tax OWNER TO keeper;
ALTER FUNCTION with_tax SET SCHEMA attic;
ALTER PROCEDURE bump DEPENDS ON EXTENSION file_fdw;
ALTER PROCEDURE bump NO DEPENDS ON EXTENSION file_fdw;
CREATE AGGREGATE running(int) (sfunc = int4pl, stype = int, initcond = '0', combinefunc = int4pl,
    finalfunc = int4abs, finalfunc_modify = read_only, msfunc = int4pl, minvfunc = int4mi,
    mstype = int, minitcond = '0', parallel = safe);
CREATE AGGREGATE middle(float8 ORDER BY anyelement) (sfunc = ordered_set_transition,
    stype = internal, finalfunc = percentile_disc_final, finalfunc_extra);
CREATE FUNCTION other_handler() RETURNS language_handler LANGUAGE c
    AS '$libdir/plpgsql', 'plpgsql_call_handler';
CREATE TRUSTED LANGUAGE other HANDLER other_handler;
CREATE TRANSFORM FOR int LANGUAGE other (TO SQL WITH FUNCTION int4recv(internal));
DROP TRANSFORM FOR int LANGUAGE other;
DROP LANGUAGE other;
DROP AGGREGATE running(int), middle(float8 ORDER BY anyelement);
DROP ROUTINE attic.with_tax, titles, same, bump, other_handler;
