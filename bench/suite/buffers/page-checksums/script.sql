TRUNCATE arrivals;
INSERT INTO arrivals SELECT * FROM parcels WHERE id <= 1500;
SELECT sum(n) FROM parcels;
