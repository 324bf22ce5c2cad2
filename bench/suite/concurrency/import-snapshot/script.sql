SELECT dblink_connect('leader', this_server()) WHERE dblink_get_connections() IS NULL;
SELECT dblink_exec('leader', 'BEGIN ISOLATION LEVEL SERIALIZABLE');
SELECT snapshot FROM dblink('leader', 'SELECT pg_export_snapshot()') AS t (snapshot text) \gset
BEGIN ISOLATION LEVEL SERIALIZABLE;
SET TRANSACTION SNAPSHOT ':snapshot';
SELECT balance FROM accounts WHERE id = 1;
COMMIT;
SELECT dblink_exec('leader', 'COMMIT');
