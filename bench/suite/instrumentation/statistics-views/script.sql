SELECT count(s) FROM pg_stat_user_tables s;
SELECT count(s) FROM pg_stat_user_indexes s;
SELECT count(s) FROM pg_statio_user_tables s;
SELECT count(s) FROM pg_stat_xact_user_tables s;
SELECT count(s) FROM pg_stat_database s;
SELECT count(s) FROM pg_stat_database_conflicts s;
SELECT count(s) FROM pg_stat_activity s WHERE pid = pg_backend_pid();
SELECT count(s) FROM pg_stat_bgwriter s;
SELECT count(s) FROM pg_stat_wal s;
SELECT count(s) FROM pg_stat_archiver s;
SELECT count(s) FROM pg_stat_slru s;
SELECT count(s) FROM pg_stat_replication s;
SELECT count(s) FROM pg_replication_slots s;
SELECT count(s) FROM pg_stat_progress_vacuum s;
SELECT count(s) FROM pg_prepared_xacts s;
SELECT count(s) FROM pg_locks s;
SELECT count(s) FROM pg_settings s;
SELECT pg_size_pretty(pg_total_relation_size('item')), pg_table_size('item'),
       pg_indexes_size('item'), pg_relation_size('item'), pg_blocking_pids(pg_backend_pid()),
       pg_is_in_recovery(), pg_current_wal_lsn() - '0/0' > 0, version();
