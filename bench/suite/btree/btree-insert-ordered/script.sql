TRUNCATE ordered_keys;
INSERT INTO ordered_keys SELECT id FROM samples;
