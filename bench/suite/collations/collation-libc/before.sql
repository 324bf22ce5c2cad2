CREATE COLLATION IF NOT EXISTS system_utf8 (provider = libc, locale = 'C.UTF-8');
