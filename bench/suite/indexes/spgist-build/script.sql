BEGIN;
CREATE INDEX ON specimens USING spgist (spot) WHERE id <= 1200;
CREATE INDEX ON specimens USING spgist (word) WHERE id <= 1200;
ROLLBACK;
