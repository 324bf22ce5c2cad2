COPY t (a, b) FROM stdin; -- rows follow
1	one
\.
\copy t from 'it''s.csv' csv header
\copy (SELECT a FROM t WHERE b = :b) to stdout (format binary)
\copy t from stdin
2	two
