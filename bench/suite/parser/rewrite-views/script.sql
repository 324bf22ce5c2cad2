SELECT * FROM layer12 x JOIN layer8 y USING (id) WHERE x.b > 20;
SELECT * FROM guarded WHERE id = 5 AND label LIKE 'l%' FOR UPDATE;
UPDATE checked SET a = a + 1 WHERE id = 7 RETURNING *;
INSERT INTO checked (id, a) VALUES (1000, 1) ON CONFLICT (id) DO UPDATE SET a = excluded.a;
DELETE FROM layer6 WHERE label = 'label 3';
