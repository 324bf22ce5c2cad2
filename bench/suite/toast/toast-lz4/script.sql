TRUNCATE incoming;
INSERT INTO incoming SELECT id, body || '' FROM originals;
SELECT sum(octet_length(body || '')), max(substr(body, 100, 20)) FROM incoming;
