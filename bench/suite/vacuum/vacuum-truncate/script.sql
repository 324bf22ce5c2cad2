INSERT INTO unindexed SELECT id, body FROM entries WHERE id <= 1500;
DELETE FROM unindexed WHERE id > 100;
VACUUM unindexed;
DELETE FROM unindexed;
VACUUM (VERBOSE) unindexed;
