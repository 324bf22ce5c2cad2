REINDEX INDEX brin_multi_index;
