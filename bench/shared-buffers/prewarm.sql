-- A short round would otherwise measure the filling of the buffers.
CREATE EXTENSION pg_prewarm;
SELECT pg_prewarm('pgbench_accounts'), pg_prewarm('pgbench_accounts_pkey');
