INSERT INTO invoice (net) SELECT id / 4.0 FROM task RETURNING id, gross;
UPDATE invoice SET rate = 7, notes[1] = 'reduced' WHERE net < 40 RETURNING gross;
WITH paid AS (DELETE FROM invoice RETURNING *) SELECT sum(gross) FROM paid;
VACUUM (TRUNCATE off) invoice;
