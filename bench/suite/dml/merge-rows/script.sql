MERGE INTO counter c USING incoming i ON i.id = c.id
 WHEN MATCHED AND i.hits = 0 THEN DO NOTHING
 WHEN MATCHED THEN UPDATE SET hits = c.hits + i.hits
 WHEN NOT MATCHED THEN INSERT (id, hits) VALUES (i.id, i.hits);
MERGE INTO counter c USING incoming i ON i.id = c.id
 WHEN MATCHED AND c.id > 500 THEN DELETE;
VACUUM (TRUNCATE off, INDEX_CLEANUP on) counter;
