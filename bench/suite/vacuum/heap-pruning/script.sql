UPDATE counters SET n = n + 1;
UPDATE counters SET n = n - 1;
SELECT sum(n) FROM counters;
