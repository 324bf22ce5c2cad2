-- A prepared transaction stays open, which lets one client overlap with itself.
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT sum(balance) FROM accounts WHERE id <= 100;
UPDATE accounts SET balance = balance + 1 WHERE id BETWEEN 1001 AND 1020;
PREPARE TRANSACTION 'reader';
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE accounts SET balance = balance + 1 WHERE id <= 20;
COMMIT;
COMMIT PREPARED 'reader';
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE accounts SET balance = balance + 1 WHERE id <= 20;
PREPARE TRANSACTION 'writer';
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT sum(balance) FROM accounts WHERE id <= 100;
COMMIT;
COMMIT PREPARED 'writer';
