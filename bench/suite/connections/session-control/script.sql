SELECT dblink_connect('guest', this_server() || ' user=guest');
SELECT pid FROM dblink('guest', 'SELECT pg_backend_pid()') AS t (pid int) \gset
SELECT pg_cancel_backend(:pid), pg_terminate_backend(:pid);
SELECT dblink_disconnect('guest');
