UPDATE accounts SET balance = balance + 1 WHERE id % 20 = 0;
CHECKPOINT;
