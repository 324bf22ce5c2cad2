SET wal_compression = lz4;
CHECKPOINT;
UPDATE accounts SET balance = balance + 1 WHERE id % 20 = 0;
