INSERT INTO paired VALUES (1000, 1, 'x'), (1001, 2, DEFAULT) RETURNING id, label;
UPDATE paired SET a = a + 1, label = 'y' WHERE id IN (SELECT id FROM t1 WHERE b = 2);
DELETE FROM paired WHERE label = 'label 3';
