\set family random(0, 299)
\set amount random(1, 2000)
BEGIN;
UPDATE depots SET takings = takings + :amount WHERE id = 1;
UPDATE counters SET takings = takings + :amount WHERE depot = 1 AND id = 1;
SELECT id AS payer FROM buyers WHERE surname = 'family ' || :family
 ORDER BY given_name OFFSET 2 LIMIT 1 \gset
UPDATE buyers SET owed = owed - :amount, remarks = left('paid; ' || remarks, 100) WHERE id = :payer;
COMMIT;
