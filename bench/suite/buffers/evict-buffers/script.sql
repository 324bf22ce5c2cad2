UPDATE parcels SET n = n + 1 WHERE id <= 100;
SELECT * FROM pg_buffercache_evict_relation('parcels');
SELECT pg_prewarm('parcels', 'buffer', 'main', 0, 99);
SELECT count(pg_buffercache_evict(bufferid)) FROM pg_buffercache
 WHERE relfilenode = pg_relation_filenode('parcels') AND relblocknumber < 10;
SELECT * FROM pg_buffercache_summary();
SELECT * FROM pg_buffercache_evict_all();
SELECT count(*) FROM pg_aios;
