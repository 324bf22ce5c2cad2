\set id random(1, 1950)
UPDATE accounts SET balance = balance + 1 WHERE id BETWEEN :id AND :id + 49;
CALL churn_places(200);
CALL churn_journal(50);
VACUUM (PARALLEL 0) places, journal;
