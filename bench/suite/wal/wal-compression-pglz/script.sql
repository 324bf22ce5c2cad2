SET wal_compression = pglz;
CHECKPOINT;
UPDATE accounts SET balance = balance + 1 WHERE id IN (SELECT generate_series(1, 2000, 100));
