BEGIN;
SELECT lo_from_bytea(6000, lo_get(5000, 0, 30000));
SELECT lo_put(6000, 1000, 'patched');
-- 393216 is INV_READ | INV_WRITE.
SELECT lo_open(6000, 393216) AS fd \gset
SELECT lo_lseek(:fd, 5000, 0), length(loread(:fd, 10000)), lo_tell(:fd);
SELECT lo_lseek64(:fd, 0, 2), lowrite(:fd, 'appended'), lo_tell64(:fd);
SAVEPOINT shorter;
SELECT lo_truncate(:fd, 20000), lo_truncate64(:fd, 9000);
RELEASE shorter;
SELECT lo_close(:fd);
SELECT length(lo_get(5000)), lo_export(6000, '/dev/null');
SELECT lo_unlink(6000), lo_unlink(lo_creat(-1)), lo_unlink(lo_import('PG_VERSION'));
COMMIT;
