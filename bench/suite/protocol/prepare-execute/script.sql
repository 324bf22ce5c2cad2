PREPARE spent (int, text) AS
SELECT s.name, sum(p.total)
  FROM shopper s JOIN purchase p ON p.shopper = s.id
 WHERE s.id = $1 AND p.status <> $2
 GROUP BY s.name;
EXECUTE spent(1, 'new');
EXECUTE spent(2, 'new');
EXECUTE spent(3, 'paid');
EXECUTE spent(4, 'paid');
EXECUTE spent(5, 'sent');
EXECUTE spent(6, 'sent');
EXPLAIN (COSTS OFF) EXECUTE spent(7, 'new');
SELECT generic_plans, parameter_types FROM pg_prepared_statements WHERE name = 'spent';
DEALLOCATE spent;
