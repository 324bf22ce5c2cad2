SELECT * FROM ledger WHERE id < 1500 AND amount = 5 ORDER BY id;
