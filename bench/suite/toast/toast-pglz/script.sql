TRUNCATE incoming;
INSERT INTO incoming SELECT id, body || '' FROM originals WHERE id <= 10;

SELECT sum(octet_length(body || '')), min(pg_column_compression(body)), sum(pg_column_size(body))
  FROM compressed;
