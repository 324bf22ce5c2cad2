BEGIN;
CREATE INDEX ON specimens USING gist (spot) WHERE id <= 1500;
CREATE INDEX ON specimens USING gist (span) WHERE id <= 600;
-- Buffers are used only once the tree has a second level, which long entries bring on early.
CREATE INDEX ON specimens USING gist (area) INCLUDE (shape, doc, lexemes)
    WITH (buffering = on) WHERE id <= 400;
ROLLBACK;
