TRUNCATE ordered_keys;
INSERT INTO ordered_keys SELECT k FROM samples;
