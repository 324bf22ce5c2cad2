BEGIN;
TRUNCATE arrivals;
INSERT INTO arrivals SELECT id, k, n, padding FROM parcels WHERE id <= 800;
CREATE TABLE loaded AS TABLE arrivals;
CREATE INDEX ON loaded (k);
COMMIT;
DROP TABLE loaded;
