TRUNCATE brin_write;
INSERT INTO brin_write SELECT * FROM scalars WHERE id <= 100;
SELECT brin_summarize_new_values('brin_write_index');
INSERT INTO brin_write SELECT * FROM scalars WHERE id BETWEEN 101 AND 200;
SELECT brin_desummarize_range('brin_write_index', 1), brin_summarize_range('brin_write_index', 1);
DELETE FROM brin_write WHERE id % 2 = 0;
VACUUM brin_write;
INSERT INTO brin_write SELECT * FROM scalars WHERE id BETWEEN 501 AND 580;
