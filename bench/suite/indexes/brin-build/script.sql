REINDEX INDEX brin_minmax_index;
REINDEX INDEX brin_bloom_index;
