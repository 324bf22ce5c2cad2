SELECT id FROM purchase ORDER BY note OFFSET 4000;
SELECT id FROM purchase ORDER BY 'https://example.org/' || note NULLS FIRST OFFSET 4000;
