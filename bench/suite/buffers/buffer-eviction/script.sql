\set k random(1, 5500)
SELECT sum(n) FROM parcels WHERE k BETWEEN :k AND :k + 299;

\set k random(1, 5500)
UPDATE parcels SET n = n + 1 WHERE k BETWEEN :k AND :k + 199;
