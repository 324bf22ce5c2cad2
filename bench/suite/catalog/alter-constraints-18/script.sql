CREATE TABLE leases (room int4range, term daterange, rent int, fee int GENERATED ALWAYS AS (1),
                     PRIMARY KEY (room, term WITHOUT OVERLAPS));
CREATE TABLE stays (room int4range, term daterange, guest int);
CREATE TABLE long_stays () INHERITS (stays);
INSERT INTO leases VALUES ('[1,2)', '[2020-01-01,2021-01-01)', 10);
INSERT INTO stays VALUES ('[1,2)', '[2020-02-01,2020-03-01)', 1);
ALTER TABLE stays ADD FOREIGN KEY (room, PERIOD term) REFERENCES leases;
ALTER TABLE stays ADD CONSTRAINT known FOREIGN KEY (guest) REFERENCES authors NOT ENFORCED;
ALTER TABLE stays ALTER CONSTRAINT known ENFORCED;
ALTER TABLE stays ALTER CONSTRAINT known NOT ENFORCED;
ALTER TABLE stays ADD CONSTRAINT named NOT NULL guest NOT VALID;
ALTER TABLE stays VALIDATE CONSTRAINT named;
ALTER TABLE stays ALTER CONSTRAINT named NO INHERIT;
ALTER TABLE leases ALTER fee SET EXPRESSION AS (rent / 10);
DROP TABLE long_stays, stays, leases;
