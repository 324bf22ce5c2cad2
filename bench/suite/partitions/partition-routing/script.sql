BEGIN;
INSERT INTO stock SELECT site, id + 1000, 0 FROM visit WHERE id < 1000;
UPDATE stock SET site = (site + 3) % 12 WHERE units = 0 AND sku < 1300;
ROLLBACK;
VACUUM (TRUNCATE off) stock;
