SELECT pg_create_logical_replication_slot('suite', 'test_decoding');
