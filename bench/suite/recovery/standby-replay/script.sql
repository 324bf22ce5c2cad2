\set id random(1, 1950)
BEGIN;
SELECT FROM accounts WHERE id = :id FOR SHARE;
SAVEPOINT updating;
UPDATE accounts SET balance = balance + 1 WHERE id BETWEEN :id AND :id + 19;
COMMIT;
CALL churn_journal(20);
\if :id % 50 = 0
TRUNCATE journal;
\endif
