BEGIN;
CREATE UNIQUE INDEX ON samples (k) INCLUDE (id);
CREATE INDEX ON samples (label DESC);
CREATE INDEX ON samples (region);
ROLLBACK;

CREATE INDEX CONCURRENTLY rewritten_note ON rewritten (note);
REINDEX INDEX CONCURRENTLY rewritten_note;
DROP INDEX CONCURRENTLY rewritten_note;
