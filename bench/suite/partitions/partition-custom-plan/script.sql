\set id random(0, 49)
SELECT amount FROM ledger WHERE id = :id;
