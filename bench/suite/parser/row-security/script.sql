BEGIN;
SET LOCAL ROLE clerk;
SELECT body FROM document WHERE id = 17;
SELECT count(*) FROM document d JOIN t1 ON t1.id = d.team WHERE length(d.body) > 7;
UPDATE document SET body = 'draft' WHERE id = -1 RETURNING id;
INSERT INTO document VALUES (17, 1, 'clerk', 'draft') ON CONFLICT DO NOTHING;
DELETE FROM document WHERE id = -1;
SELECT row_security_active('document'), has_table_privilege('document', 'SELECT'),
       has_column_privilege('t1', 'a', 'SELECT'), pg_has_role('staff', 'MEMBER');
COMMIT;
