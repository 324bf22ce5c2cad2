\set id random(1, 19900)
SELECT body FROM entries WHERE id BETWEEN :id AND :id + 99;
