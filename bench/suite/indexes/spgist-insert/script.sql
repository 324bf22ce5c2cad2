TRUNCATE spgist_write;
INSERT INTO spgist_write
SELECT id, spot, area, shape, span, addr, word FROM specimens WHERE id <= 450;
