SET synchronous_commit = on;
SELECT slot_name FROM pg_create_logical_replication_slot('logical', 'pgoutput');
SELECT slot_name FROM pg_create_physical_replication_slot('physical', true);
SELECT slot_name FROM pg_copy_logical_replication_slot('logical', 'copied');
SELECT pg_replication_origin_create('upstream');
SELECT pg_replication_origin_session_setup('upstream');
BEGIN;
SELECT pg_replication_origin_xact_setup('0/1000', '2020-01-01');
UPDATE accounts SET balance = balance + 1 WHERE id = 1;
COMMIT;
SELECT pg_replication_origin_session_progress(true);
SELECT pg_replication_origin_session_reset();
SELECT pg_replication_origin_advance('upstream', '0/2000');
SELECT pg_replication_origin_progress('upstream', false), count(*) FROM pg_replication_origin_status;
SELECT pg_replication_origin_drop('upstream');
SELECT count(pg_replication_slot_advance(slot_name, pg_current_wal_flush_lsn()))
  FROM pg_replication_slots;
SELECT count(pg_drop_replication_slot(slot_name)) FROM pg_replication_slots;

SELECT dblink_connect(this_server() || ' replication=database');
SELECT timeline FROM dblink('IDENTIFY_SYSTEM') AS answer (id text, timeline int, lsn text, db text);
SELECT name FROM dblink('CREATE_REPLICATION_SLOT sent LOGICAL pgoutput (SNAPSHOT ''export'')')
    AS answer (name text, lsn text, snapshot text, plugin text);
SELECT dblink_exec('DROP_REPLICATION_SLOT sent');
SELECT count(*) FROM pg_stat_replication;
SELECT dblink_disconnect();
