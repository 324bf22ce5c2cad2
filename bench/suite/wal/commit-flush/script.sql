\set id random(1, 2000)
UPDATE accounts SET balance = balance + 1 WHERE id = :id;
