-- One table in 1,000 partitions of five rows each.

CREATE TABLE ledger (id int PRIMARY KEY, amount int) PARTITION BY RANGE (id);
BEGIN;
SELECT format('CREATE TABLE ledger_%s PARTITION OF ledger FOR VALUES FROM (%s) TO (%s)',
              n, n * 5, n * 5 + 5)
  FROM generate_series(0, 999) AS n \gexec
COMMIT;
INSERT INTO ledger SELECT i, i % 97 FROM generate_series(0, 4999) AS i;

-- VACUUM would add two files to each partition, and every round copies the files.
ANALYZE ledger;
