# Counters under load, against PostgreSQL's own, and at start-up.
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoTest;
use Test::More;

new_home();

for my $major (@MAJORS)
{
	my $prefix = build_prefix("dyno:$major");
	my @create = (qw(cluster create bad --build), $prefix, '--set');

	fails_like([ @create, "dyno.trace_buffer=$_" ], 2, qr/dyno.trace_buffer.*to 1048576 kB/s,
		"$major: a trace buffer of $_")
	  for qw(2GB 100TB);
	fails_like([ @create, 'dyno.wal_insert_locks=129' ], 2, qr/from 1 to 128/,
		"$major: too many insertion locks");

	my $c = create_cluster('bare', $prefix, 'shared_preload_libraries=');
	for my $view (qw(rings lwlocks wal_insert procarray trace))
	{
		eval { sql($c, "TABLE pg_dyno_$view") };
		like($@, qr/HINT: +Add pg_dyno to "shared_preload/, "$major: $view needs preloading");
	}
	must_pgdyno('cluster', 'destroy', $c);

	for my $locks (1, 128)
	{
		$c = create_cluster('crash', $prefix, "dyno.wal_insert_locks=$locks", 'wal_buffers=64kB');
		must_run(pgbench($c, $prefix, qw(-i -q)));
		must_run(pgbench($c, $prefix, qw(-n -c 8 -t 100)));
		is(sql($c, "SELECT count(*) FROM pg_dyno_wal_insert WHERE event = 'insertion'"),
			$locks, "$major: $locks insertion locks");
		sql($c, 'CHECKPOINT');
		must_run(pgbench($c, $prefix, qw(-n -c 8 -t 100)));

		kill 'QUIT', servers_in($ENV{PGDYNO_HOME});
		wait_until('it has crashed', sub { !servers_in($ENV{PGDYNO_HOME}) });
		must_pgdyno('cluster', 'start', $c);
		like(slurp("$ENV{PGDYNO_HOME}/clusters/$c/server.log"), qr/redo done/,
			"$major: ... recover from a crash");
		is( sql($c, 'SELECT count(*), sum(delta) = (SELECT sum(abalance) FROM pgbench_accounts)'
				  . ' FROM pgbench_history'),
			'1600|t', "$major: ... with every commit");
		must_pgdyno('cluster', 'destroy', $c);
	}

	# One backend's work, as both sets of counters see it
	$c = create_cluster('agree', $prefix, 'autovacuum=off', 'wal_buffers=64kB',
		'wal_level=minimal', 'max_wal_senders=0', 'dyno.ring_bulkwrite=1MB',
		'dyno.ring_bulkread=1MB', 'dyno.ring_scan_threshold=0', 'shared_buffers=256MB');
	my $session = session($c);
	my $flush = 'SELECT FROM pg_stat_force_next_flush();';
	my $both = sub {
		ask($session, $flush);
		return ask($session, <<"END");
SELECT wal_records - (SELECT sum(count) FROM pg_dyno_wal_insert WHERE event = 'insertion'),
       wal_buffers_full - (SELECT count FROM pg_dyno_wal_insert WHERE event = 'buffers_full_write')
  FROM pg_stat_wal;
END
	};
	$both->();
	my $before = $both->();
	ask($session, <<'END');
CREATE TABLE a (n int, pad text);
INSERT INTO a SELECT g, repeat('x', 500) FROM generate_series(1, 20000) g;
CREATE TABLE b AS TABLE a;
VACUUM FREEZE b;
SELECT count(*) FROM b;
END
	is($both->(), $before, "$major: WAL counts move as pg_stat_wal's do");
	is(ask($session, "SELECT min(count) > 100 FROM (SELECT sum(count) AS count FROM pg_dyno_wal_insert"
			  . " WHERE event IN ('insertion', 'buffers_full_write') GROUP BY event) s;"),
		't', "$major: ... and they did move");
	if ($major >= 16)
	{
		is( ask($session, <<'END'), "bulkread|t|t|t\nbulkwrite|t|t|t", "$major: rings agree with pg_stat_io");
SELECT ring, buffers_reused > 100, buffers_reused = reuses, buffers_written = writes
  FROM pg_dyno_rings JOIN (SELECT context, sum(reuses) AS reuses, sum(writes) AS writes
                             FROM pg_stat_io WHERE backend_type <> 'standalone backend'
                            GROUP BY 1) io ON context = ring
 WHERE ring <> 'vacuum' ORDER BY 1;
END
	}
	must_pgdyno('cluster', 'destroy', $c);

	# 64 clients that reconnect for every transaction, readers, and resets
	$c = create_cluster('storm', $prefix, 'dyno.trace=on', 'dyno.trace_buffer=64kB',
		'dyno.count_acquisitions=on', 'compute_query_id=on');
	install_locker($c, $prefix);
	my $dir = temp_dir();

	# Each script has its own lock and query id, so a torn event would mix them.
	my @scripts = (
		spew("$dir/a", "SELECT hammer('Locker', 0, 10);\n"),
		spew("$dir/b", "SELECT 1 FROM hammer('PredicateLockManager', 3, 10);\n"));
	sql($c, <<'END');
CREATE FUNCTION totals() RETURNS numeric[] LANGUAGE sql AS $$
    SELECT ARRAY[sum(waits), sum(sleeps), sum(acquisitions), sum(wait_time::numeric),
                 max(max_wait_time::numeric), (SELECT sum(acquisitions) FROM pg_dyno_procarray),
                 (SELECT recorded FROM pg_dyno_trace_status)]
      FROM pg_dyno_lwlocks $$;
CREATE UNLOGGED TABLE seen AS TABLE pg_dyno_trace LIMIT 0;
CREATE UNLOGGED TABLE steps (before numeric[], after numeric[]);
END
	my $reader = spew("$dir/reader", <<'END');
INSERT INTO seen TABLE pg_dyno_trace;
SELECT pg_advisory_lock_shared(1);
SELECT totals()::text AS before \gset
INSERT INTO steps VALUES (:before::numeric[], totals());
SELECT pg_advisory_unlock_shared(1);
END
	my $resetter = spew("$dir/resetter",
		"SELECT pg_advisory_xact_lock(1), pg_dyno_reset();\n\\sleep 100 ms\n");
	my @jobs = map { start(pgbench($c, $prefix, qw(-n -T 4 -M extended), @$_)) }
	  [ qw(-C -c 64 -j 2), map { ('-f', $_) } @scripts ],
	  [ qw(-c 2 -f), $reader ], [ '-f', $resetter ];
	is(finish($_)->{status}, 0, "$major: pgbench runs") or diag $_->{err} for @jobs;

	is( sql($c, 'SELECT count(*) > 0, count(*) FILTER (WHERE a < b)'
			  . ' FROM steps, unnest(before, after) AS u(b, a)'),
		't|0', "$major: no total goes backwards between resets");
	is( sql($c, <<'END'), '2|t|0', "$major: no event is torn");
SELECT count(DISTINCT (lock, instance, mode, query_id, coalesce(waker_query_id, query_id))),
       count(*) > 0,
       (SELECT count(DISTINCT seen) - count(DISTINCT (slot, seq)) FROM seen)
  FROM seen WHERE lock LIKE 'tranche%' OR lock = 'PredicateLockManager'
END

	# Quiet again, the books must balance to the event.
	$session = session($c);
	configure([$session], 'dyno.trace_locks' => 'PredicateLockManager');
	ask($session, 'SELECT pg_dyno_reset();');
	must_run(pgbench($c, $prefix, qw(-n -c 8 -t 50 -f), $scripts[1]));
	is( ask($session, <<'END'), 't|t|t', "$major: lost events are counted exactly");
SELECT lost > 0, recorded = lost + (SELECT count(*) FROM pg_dyno_trace),
       recorded = (SELECT waits FROM pg_dyno_lwlocks WHERE lock = 'PredicateLockManager')
  FROM pg_dyno_trace_status;
END
	must_pgdyno('cluster', 'destroy', $c);
}

done_testing();
