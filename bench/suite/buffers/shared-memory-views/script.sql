SELECT count(*), sum(allocated_size) FROM pg_shmem_allocations;
SELECT count(*), count(*) FILTER (WHERE isdirty) FROM pg_buffercache;
SELECT sum(blks_hit) FROM pg_stat_slru;
SELECT count(*) FROM pg_stat_activity;
SELECT pg_control_system(), pg_control_checkpoint(), pg_control_init(), pg_control_recovery();
