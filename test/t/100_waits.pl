# Waits made on cue: their counts, durations and wakers.
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoTest;
use Test::More;
use Time::HiRes qw(clock_gettime CLOCK_MONOTONIC sleep);

new_home();

for my $major (@MAJORS)
{
	my $prefix = build_prefix("dyno:$major");
	my $c = create_cluster("w$major", $prefix, 'autovacuum=off', 'compute_query_id=on',
		'dyno.wal_insert_locks=1', 'wal_writer_delay=10s');
	install_locker($c, $prefix);
	sql($c, 'CREATE TABLE t AS SELECT generate_series(1, 1000) AS n');
	my @all = my ($watcher, $holder, $waiter, $second, $third) = map { session($c) } 1 .. 5;
	ask($_, "SELECT take('Locker', 0, 'shared'); INSERT INTO t VALUES (0);") for @all;
	configure(\@all, 'dyno.trace' => 'on');

	# Makes the waiter wait behind the holder, and returns the milliseconds for
	# which the lock stayed held after the waiter was seen waiting.
	my $contend = sub {
		my ($held, $wanted, $event) = @_;
		ask($watcher, 'SELECT pg_dyno_reset();');
		my $cue = hold($holder, $held);
		$waiter->{in} .= "$wanted;\n";
		await_wait($watcher, $waiter, $event);
		my $seen = clock_gettime(CLOCK_MONOTONIC);
		sleep 0.02;
		my $remained = 1000 * (clock_gettime(CLOCK_MONOTONIC) - $seen);
		release($cue);
		ask($waiter, '');
		release($cue, 'finish');
		ask($holder, '');
		return $remained;
	};
	my $query_id = sub {
		ask($watcher, "SELECT query_id FROM pg_stat_get_activity($_[0]{pid});");
	};

	my $exclusive = "take('Locker', 0, 'exclusive', CUE)";
	for (
		[ $exclusive, 'exclusive', 'exclusive' ],
		[ $exclusive, 'shared', 'shared' ],
		[ "take('Locker', 0, 'shared', CUE)", 'exclusive', 'exclusive' ],
		[ $exclusive, 'or_wait', 'until_free' ],
		[ $exclusive, 'wait_for_var', 'until_free' ],
		[ 'update_var(CUE)', 'wait_for_var', 'until_free' ])
	{
		my ($held, $way, $mode) = @$_;
		my $name = "$major: $way behind $held";
		my $ms = $contend->($held, "SELECT take('Locker', 0, '$way')", 'Locker');

		is( ask($watcher, "SELECT pid, mode, waits, sleeps, wait_time >= $ms,"
				  . ' max_wait_time = wait_time, p50_wait_time BETWEEN wait_time / 2 AND wait_time,'
				  . ' histogram[floor(log(2, (wait_time * 1000)::numeric)) + 2]'
				  . " FROM pg_dyno_backend_lwlocks WHERE lock = 'Locker';"),
			"$waiter->{pid}|$mode|1|1|t|t|t|1", "$name: counted");
		is( ask($watcher, "SELECT pid, backend_type, mode, duration >= $ms, query_id,"
				  . ' waker_pid, waker_query_id, start BETWEEN now() - interval \'1 h\' AND now()'
				  . " FROM pg_dyno_trace WHERE lock = 'Locker';"),
			join('|', $waiter->{pid}, 'client backend', $mode, 't', $query_id->($waiter),
				$holder->{pid}, $query_id->($holder), 't'),
			"$name: traced");
	}

	my $counts = 'SELECT acquisitions, conditional_attempts, conditional_failures, waits'
	  . " FROM pg_dyno_lwlocks WHERE lock = 'Locker';";
	for ([ 'off', '||3|0' ], [ 'on', '1|3|3|0' ])
	{
		configure(\@all, 'dyno.count_acquisitions' => $_->[0]);
		ask($watcher, 'SELECT pg_dyno_reset();');
		my $cue = hold($holder, $exclusive);
		ask($waiter, "SELECT take('Locker', 0, 'conditional');") for 1 .. 3;
		release($cue);
		ask($holder, '');
		is(ask($watcher, $counts), $_->[1],
			"$major: failed conditional acquires, counting all $_->[0]");
	}

	# A hold starts when the wait for it ends, and a request that fails is none.
	configure(\@all, 'dyno.hold_locks' => 'Locker', 'dyno.time_holds' => 'on');
	for ([ 'shared', "exclusive|1|t\nshared|1|f" ], [ 'or_wait', 'exclusive|1|t' ], [ 'wait_for_var', 'exclusive|1|t' ])
	{
		my ($way, $holds) = @$_;
		my $ms = $contend->($exclusive, "SELECT take('Locker', 0, 'conditional'), take('Locker', 0, '$way')", 'Locker');
		is(ask($watcher, "SELECT mode, holds, pid = $holder->{pid} AND hold_time >= $ms FROM pg_dyno_backend_lwlock_holds ORDER BY 1;"),
			$holds, "$major: holds, with $way behind them");
	}
	configure(\@all, 'dyno.hold_locks' => '');
	ask($watcher, 'SELECT pg_dyno_reset();');
	sql($c, ('INSERT INTO t VALUES (0)') x 3);
	is(ask($watcher, "SELECT lock, holds FROM pg_dyno_lwlock_holds WHERE function = 'GetNewTransactionId';"),
		'XidGen|3', "$major: a hold has its function");
	is(ask($watcher, "SELECT lock, mode FROM pg_dyno_lwlock_holds WHERE function = 'GetSnapshotData';"),
		'ProcArray|shared', "$major: ... in procarray.c too");
	configure(\@all, 'dyno.time_holds' => 'off');
	is(ask($watcher, 'SELECT FROM pg_dyno_reset(); INSERT INTO t VALUES (0); SELECT count(*) FROM pg_dyno_lwlock_holds;'), 0,
		"$major: ... and none is timed with the switch off");
	is(ask($watcher, 'SELECT count(*) FILTER (WHERE present), count(*) FROM pg_dyno_hooks;'), '18|18', "$major: no hook is missing");

	# Functions that upstream renames would quietly count as "other".
	my %takers = map { /^(\w+)\(.*LWLockAcquire\(ProcArrayLock/ms ? ($1 => 1) : () }
	  slurp("$prefix/../source/src/backend/storage/ipc/procarray.c") =~ /^\w+\(.*?^\}/msg;
	is_deeply([ grep { !$takers{$_} } slurp("$TOP/contrib/pg_dyno/procstats.c") =~ /"([A-Z][a-z]\w+)"/g ], [],
		"$major: each function that has a purpose takes ProcArrayLock");

	my @partition = ("take('PredicateLockManager', 5, 'exclusive', CUE)",
		"SELECT take('PredicateLockManager', 5, 'shared')", 'PredicateLockManager');
	$contend->(@partition);
	is( ask($watcher, "SELECT instance, mode, waits FROM pg_dyno_lwlock_partitions"
			  . " WHERE lock = '$partition[2]'; SELECT instance FROM pg_dyno_trace"
			  . " WHERE lock = '$partition[2]';"),
		"5|shared|1\n5", "$major: the hot partition shows");

	$contend->("hold_page('t', 2, CUE)", 'SELECT count(*) FROM t', 'BufferContent');
	my $page = "SELECT relation, fork, block, query_id IS NULL, waker_query_id IS NULL"
	  . " FROM pg_dyno_trace WHERE lock = 'BufferContent';";
	is(ask($watcher, $page), 't|0|2|f|f', "$major: a content lock names its page");
	sql($c, 'CREATE ROLE plain', 'CREATE ROLE monitor IN ROLE pg_read_all_stats');
	is(sql($c, 'SET ROLE plain', $page), '|||t|t', "$major: other roles' work is hidden");
	is(sql($c, 'SET ROLE monitor', $page), 't|0|2|f|f', "$major: ... but not from monitors");
	ok(!eval { sql($c, 'SET ROLE monitor', 'SELECT pg_dyno_reset()'); 1 }
		  && $@ =~ /permission denied/, "$major: an ordinary role cannot reset");

	my $traced = "SELECT count(*) FROM pg_dyno_trace WHERE lock = '$partition[2]';";
	for (
		[ 0, 'dyno.trace_locks' => 'ProcArray, PredicateLock' ],
		[ 1, 'dyno.trace_locks' => 'ProcArray, predicatelockmanagerLock' ],
		[ 0, 'dyno.trace_min_duration' => '1h' ],
		[ 1, 'dyno.trace_min_duration' => '10ms' ],
		[ 0, 'dyno.trace' => 'off' ])
	{
		my ($expected, @setting) = @$_;
		configure(\@all, @setting);
		$contend->(@partition);
		is(ask($watcher, $traced), $expected, "$major: @setting");
	}

	my $wal = sub {
		ask($watcher, "SELECT slot, count, wait_time >= $_[1] FROM pg_dyno_backend_wal_insert"
			  . " WHERE pid = $waiter->{pid} AND event = '$_[0]';");
	};
	my $insert = 'INSERT INTO t VALUES (1)';
	my $ms = $contend->("take('WALInsert', 0, 'exclusive', CUE)", $insert, 'WALInsert');
	is($wal->('insert_lock_wait', $ms), '0|1|t', "$major: an inserter waits");
	$ms = $contend->("take('WALWrite', 0, 'exclusive', CUE)", $insert, 'WALWrite');
	like($wal->('group_commit_wait', $ms), qr/^\|[1-9]\|t/, "$major: group commit");
	my $large = "SELECT pg_logical_emit_message(false, 'x', repeat('x', 20000000))";
	$ms = $contend->("take('WALWrite', 0, 'exclusive', CUE)", $large, 'WALWrite');
	like($wal->('buffers_full_wait', $ms), qr/^\|[1-9]\d*\|t/, "$major: full buffers");
	is($wal->('group_commit_wait', 0), '|0|t', "$major: ... are not group commit");
	$ms = $contend->("take('WALBufMapping', 0, 'exclusive', CUE)", $large, 'WALBufMapping');
	like($wal->('buffer_mapping_wait', $ms), qr/^\|[1-9]\d*\|t/, "$major: buffer mapping");

	$ms = $contend->("take('WALInsert', 0, 'exclusive', CUE)",
		"SELECT take('WALInsert', 0, 'wait_for_var')", 'WALInsert');
	is($wal->('finish_wait', $ms) . ' ' . $wal->('insert_lock_wait', 0),
		'0|1|t 0|0|t', "$major: a flusher's wait is not an inserter's");

	wait_until('an inserter has spun', sub {
		$waiter->{in} .= "INSERT INTO t SELECT generate_series(1, 20000);\n";
		ask($holder, 'SELECT hold_position();');
		ask($waiter, '');
		$wal->('position_spin', 0) !~ /^\|0/;
	});
	like($wal->('position_spin', '0.000001'), qr/\|t$/, "$major: the position lock");

	# Held shared, the lock lets snapshots through and makes commits a group.
	ask($_, "BEGIN; $insert;") for $waiter, $second, $third;
	ask($watcher, 'SELECT pg_dyno_reset();');
	my $cue = hold($holder, "take('ProcArray', 0, 'shared', CUE)");
	for ([ $waiter, 'ProcArray' ], map { [ $_, 'ProcArrayGroupUpdate' ] } $second, $third)
	{
		$_->[0]{in} .= "COMMIT;\n";
		await_wait($watcher, @$_);
	}
	release($cue);
	ask($_, '') for @all;
	ask($waiter, "$insert;");
	is( ask($watcher, 'SELECT acquisitions, waits, direct_commits, leader_commits,'
			  . ' follower_commits, mean_group_size, max_group_size, follower_wait_time > 0'
			  . " FROM pg_dyno_procarray WHERE purpose = 'transaction_end';"),
		'2|1|1|1|2|3|3|t', "$major: a group of three, and a direct commit");

	my $snapshots = 'SELECT snapshots_built, snapshots_reused FROM pg_dyno_backend_procarray'
	  . " WHERE purpose = 'snapshot' AND pid = $second->{pid};";
	ask($watcher, "$insert; SELECT pg_dyno_reset();");
	ask($second, 'SELECT 1;' x 5);
	is(ask($watcher, $snapshots), '1|9', "$major: one snapshot is built, then reused");

	my $total = "SELECT sum(waits) FROM pg_dyno_lwlocks WHERE lock = '$partition[2]';";
	$contend->(@partition);
	$waiter->{in} .= "\\q\n";
	finish($waiter);
	wait_until('it has gone', sub {
		!ask($watcher, "SELECT 1 FROM pg_dyno_backend_procarray WHERE pid = $waiter->{pid};") });
	is(ask($watcher, $total), 1, "$major: totals survive a backend's exit");

	ask($watcher, 'CHECKPOINT;');
	is( ask($watcher, "SELECT acquisitions > 0 FROM pg_dyno_backend_procarray"
			  . " WHERE backend_type = 'checkpointer' AND purpose = 'checkpoint';"),
		't', "$major: auxiliary processes count");
	must_pgdyno('cluster', 'destroy', $c);
}

done_testing();
