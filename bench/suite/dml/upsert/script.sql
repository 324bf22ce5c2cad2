INSERT INTO counter SELECT id, hits FROM incoming
    ON CONFLICT (id) DO UPDATE SET hits = counter.hits + excluded.hits;
INSERT INTO counter SELECT id, hits FROM incoming ON CONFLICT DO NOTHING;
DELETE FROM counter WHERE id > 500;
VACUUM (TRUNCATE off, INDEX_CLEANUP on) counter;
