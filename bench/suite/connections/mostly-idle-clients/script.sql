\if :client_id = 0
\set id random(1, 500)
SELECT n FROM counters WHERE id = :id;
UPDATE counters SET n = n + 1 WHERE id = :id;
\else
\sleep 100 ms
\endif
