UPDATE balance SET amount = amount + id % 2;
INSERT INTO balance SELECT id, 0 FROM task WHERE id <= 50 ON CONFLICT DO NOTHING;
DELETE FROM balance WHERE id < 0;
INSERT INTO statement SELECT id, 0 FROM task WHERE id <= 50;
UPDATE statement SET amount = 0 WHERE id <= 50;
DELETE FROM statement WHERE id <= 50;
