SELECT count(*) FROM visit WHERE id BETWEEN 300 AND 320 OR id IN (1000, 3999);
SELECT count(*) FROM stock WHERE site = 1 AND sku = 13;
SELECT count(*) FROM stock WHERE site IS NULL OR site > 7;
SELECT count(*) FROM stock WHERE site <> ALL ('{0, 1, 2}');
SELECT count(*) FROM stock_north WHERE site = 2;
SELECT * FROM visit WHERE id = (SELECT 777);
SELECT * FROM visit WHERE id > length(current_user) * 400 ORDER BY seconds, id LIMIT 3;
SELECT sum((SELECT count(*) FROM click WHERE visit = sku * 6)) FROM stock;
