SET effective_io_concurrency = 16;
SET enable_seqscan = on;
SELECT sum(n) FROM parcels;
SET enable_seqscan = off;
SET enable_indexscan = off;
SELECT sum(n) FROM parcels WHERE k <= 200;
RESET enable_indexscan;
SELECT pg_prewarm('parcels', mode, 'main', 0, 49) FROM unnest('{prefetch,read,buffer}'::text[]) AS mode;
