SELECT count(1) FROM pgbench_accounts;
