SELECT count(pg_logical_emit_message(false, 'suite', note)) FROM accounts;
