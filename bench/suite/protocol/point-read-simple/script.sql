\set id random(1, 4000)
SELECT day, status, total FROM purchase WHERE id = :id;
