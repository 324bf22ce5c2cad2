UPDATE churn SET version = version + 1 WHERE id <= 600;
-- Index cleanup comes only after the B-trees have had to make room for themselves.
UPDATE churn SET version = version - 1 WHERE id <= 600;
VACUUM (INDEX_CLEANUP on, TRUNCATE off) churn;
