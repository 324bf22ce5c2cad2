TRUNCATE gin_write;
INSERT INTO gin_write SELECT id, tags, doc, lexemes FROM specimens WHERE id <= 150;
