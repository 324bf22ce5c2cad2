BEGIN;
CREATE INDEX ON specimens USING gin (tags) WHERE id <= 1500;
CREATE INDEX ON specimens USING gin (doc, doc jsonb_path_ops, lexemes) WHERE id <= 400;
ROLLBACK;
