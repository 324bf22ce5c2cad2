INSERT INTO long_keys SELECT id, rpad(label, 480, label) FROM samples WHERE id <= 600;
DELETE FROM long_keys;
VACUUM (INDEX_CLEANUP on, TRUNCATE off) long_keys;
