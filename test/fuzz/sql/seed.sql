-- a comment; with a semicolon
CREATE FUNCTION f(int) RETURNS text AS $body$ SELECT 'a;''b' || $1 $body$ LANGUAGE sql;
/* nested /* comments; */ too */ SELECT E'\';', "odd;name", 1.5e3, (ARRAY[1,2])[1] \gset
COPY t FROM stdin;
1	'
\.
\d t
SELECT a->>'k' FROM t--end
