BEGIN;
LOCK entries, samples, counters, churn, halves IN ACCESS SHARE MODE;
LOCK entries, samples IN ROW SHARE MODE;
LOCK entries, samples IN ROW EXCLUSIVE MODE;
LOCK entries, counters IN SHARE UPDATE EXCLUSIVE MODE;
LOCK entries, churn IN SHARE MODE;
LOCK entries, halves IN SHARE ROW EXCLUSIVE MODE;
LOCK entries IN EXCLUSIVE MODE NOWAIT;
LOCK entries IN ACCESS EXCLUSIVE MODE;
SELECT count(pg_advisory_xact_lock(id)), count(pg_advisory_xact_lock_shared(id, 1)),
       count(pg_try_advisory_xact_lock(id, 2)), count(pg_try_advisory_xact_lock_shared(-id))
  FROM generate_series(1, 50) AS id;
SELECT count(*), pg_blocking_pids(pg_backend_pid()) FROM pg_locks;
COMMIT;
SELECT count(pg_advisory_lock(id)), count(pg_advisory_lock_shared(id, 1)),
       count(pg_try_advisory_lock(id, 2)), count(pg_try_advisory_lock_shared(-id))
  FROM generate_series(1, 100) AS id;
SELECT count(pg_advisory_unlock(id)), count(pg_advisory_unlock_shared(id, 1))
  FROM generate_series(1, 100) AS id;
SELECT pg_advisory_unlock_all();
