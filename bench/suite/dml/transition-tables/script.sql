INSERT INTO batch SELECT id, hits FROM incoming;
UPDATE batch SET amount = amount + 1;
DELETE FROM batch;
VACUUM (TRUNCATE off) batch;
