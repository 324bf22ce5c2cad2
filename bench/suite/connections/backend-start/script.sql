SELECT * FROM dblink(this_server(), 'SELECT k FROM entries WHERE id = 1') AS answer (k int);
