SELECT * FROM pgstattuple('samples');
SELECT * FROM pgstattuple_approx('entries');
SELECT * FROM pgstatindex('entries_k');
SELECT sum(avail) FROM pg_freespace('entries');
SELECT * FROM pg_visibility_map_summary('entries');
SELECT count(*) FROM pg_check_frozen('samples');
SELECT count(*) FROM heap_page_items(get_raw_page('entries', 0));
SELECT count(*) FROM bt_page_items('entries_region_day', 1);
SELECT page_checksum(get_raw_page('entries', 1), 1) IS NOT NULL;
SELECT pg_total_relation_size('entries'), pg_table_size('entries'), pg_indexes_size('entries'),
       pg_size_pretty(pg_relation_size('entries', 'fsm')),
       pg_relation_filepath('entries'), pg_filenode_relation(0, pg_relation_filenode('entries'));

SELECT bt_index_check('samples_pkey', heapallindexed => true);
SELECT bt_index_parent_check('rewritten_k', heapallindexed => true, rootdescend => true);
SELECT count(*) FROM verify_heapam('samples', check_toast => true);
