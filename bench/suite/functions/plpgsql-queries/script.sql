SELECT count(*) FROM purchases_of(1, 50);
