-- A table that is several times larger than the 1 MB of shared buffers that it is used with.

CREATE EXTENSION pg_buffercache;
CREATE EXTENSION pg_prewarm;

CREATE TABLE parcels (id int NOT NULL, k int NOT NULL, n int NOT NULL, padding char(900))
    WITH (fillfactor = 85);
INSERT INTO parcels SELECT id, id * 1237 % 6000 + 1, 0, '' FROM generate_series(1, 6000) AS id;
ALTER TABLE parcels ADD PRIMARY KEY (id);
CREATE INDEX ON parcels (k);

CREATE TABLE arrivals (LIKE parcels);

VACUUM (FREEZE, ANALYZE);
