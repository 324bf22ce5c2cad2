\set rows :{?size}
\ir parts/tables.sql
\i 'with space.sql' \\ SELECT :'name', 1::int;
/* \i not /* this */ one */ SELECT E'\'', $a$ \i nor this $a$, "b""c" \g out.txt
\cd ..
\copy t (a, b) from 'rows (1).csv' with csv
\copy (SELECT 1 FROM t) to out.csv
CREATE INDEX ON public.pgbench_accounts (bid);
COPY t FROM stdin;
\i	data
\.
\! true
