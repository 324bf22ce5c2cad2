UPDATE task SET due = (due + 7) % 300;
VACUUM (TRUNCATE off, INDEX_CLEANUP on) task;
