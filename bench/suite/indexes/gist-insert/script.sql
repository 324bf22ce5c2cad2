TRUNCATE gist_write;
INSERT INTO gist_write
SELECT id, spot, area, shape, disc, span, spans, addr, lexemes, query
  FROM specimens WHERE id <= 300;
