-- Functions and procedures, which work on the shop's tables.

CREATE FUNCTION collatz_steps(upto int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    steps int := 0;
    n bigint;
BEGIN
    FOR start IN 1 .. upto LOOP
        n := start;
        WHILE n > 1 LOOP
            n := CASE n % 2 WHEN 0 THEN n / 2 ELSE 3 * n + 1 END;
            steps := steps + 1;
        END LOOP;
    END LOOP;
    RETURN steps;
END $$;

CREATE FUNCTION shuffle(size int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    list int[] := '{}';
    best offer := ROW('none', 0);
    last record;
    result text := '';
    n int;
BEGIN
    FOR i IN 1 .. size LOOP
        list := array_append(list, i);
    END LOOP;
    FOR i IN REVERSE size .. 2 LOOP
        n := list[i];
        list[i] := list[1 + i * 31 % (i - 1)];
        list[1 + i * 31 % (i - 1)] := n;
    END LOOP;
    FOREACH n IN ARRAY list LOOP
        CONTINUE WHEN n % 2 = 0;
        best.discount := n % 100;
        best.label := n;
        last := best;
        result := result || last.label;
    END LOOP;
    RETURN md5(result || best::text);
END $$;

CREATE FUNCTION purchases_of(first int, last int) RETURNS SETOF purchase LANGUAGE plpgsql AS $$
DECLARE
    who shopper%ROWTYPE;
    bought purchase;
    recent CURSOR (wanted int) FOR SELECT * FROM purchase WHERE shopper = wanted;
BEGIN
    FOR who IN SELECT * FROM shopper WHERE id BETWEEN first AND last LOOP
        PERFORM FROM region WHERE id = who.region;
        SELECT * INTO STRICT bought FROM purchase WHERE id = who.id;
        RETURN NEXT bought;
        OPEN recent(who.id);
        FETCH recent INTO bought;
        MOVE recent;
        CLOSE recent;
        RETURN QUERY SELECT * FROM purchase WHERE shopper = who.id;
    END LOOP;
END $$;

CREATE FUNCTION dynamic_lookups(times int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    found_name text;
    entry record;
    total int := 0;
BEGIN
    FOR i IN 1 .. times LOOP
        EXECUTE format('SELECT name FROM %I WHERE id = $1', 'product') INTO found_name USING i;
        FOR entry IN EXECUTE 'SELECT quantity FROM item WHERE purchase = ' || quote_literal(i) LOOP
            total := total + entry.quantity;
        END LOOP;
    END LOOP;
    RETURN total;
END $$;

CREATE FUNCTION parse_or_null(input text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    context text;
BEGIN
    IF input LIKE '0%' THEN
        RAISE 'leading zero in %', input USING ERRCODE = 'data_exception', HINT = 'Remove it.';
    END IF;
    RETURN input::int;
EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
    RETURN NULL;
END $$;

CREATE PROCEDURE in_steps(steps int, INOUT total numeric DEFAULT 0) LANGUAGE plpgsql AS $$
DECLARE
    amount numeric;
BEGIN
    FOR amount IN SELECT p.total FROM purchase p WHERE id <= steps LOOP
        total := total + amount;
        IF amount > 500 THEN COMMIT; ELSE ROLLBACK; END IF;
    END LOOP;
END $$;

-- None of these can be inlined where the scripts call them.
CREATE FUNCTION product_name(int) RETURNS text LANGUAGE sql STABLE
    AS 'SELECT name FROM product WHERE id = $1';
CREATE FUNCTION lines_of(wanted int) RETURNS TABLE (line int, cents bigint) LANGUAGE sql
    AS 'SELECT line, cents FROM item WHERE purchase = wanted';
CREATE FUNCTION home_of(s shopper) RETURNS region LANGUAGE sql
BEGIN ATOMIC
    SELECT 1;
    SELECT * FROM region WHERE id = (s).region;
END;
CREATE FUNCTION larger(anycompatible, anycompatible) RETURNS anycompatible LANGUAGE sql
    SECURITY DEFINER SET search_path = pg_catalog AS 'SELECT greatest($1, $2)';
