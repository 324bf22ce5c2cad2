SELECT id FROM ticket WHERE queue = 7 AND priority > 8 AND id < 500;
SELECT id FROM ticket WHERE (queue = 3 OR queue = 23) AND NOT done;
SELECT id FROM ticket WHERE (queue = 1 AND NOT done) OR (queue = 2 AND NOT done AND id > 9);
SELECT r FROM reading r WHERE month IN (3, 4) OR month BETWEEN 20 AND 21 ORDER BY id;
UPDATE reading SET value = 0 WHERE month = 6 AND id = 1;
