# Each switch, as seen in counters, and the data after switching under load.
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoTest;
use Test::More;

new_home();

my @switches =
  map { "dyno.$_" } qw(hot_updates page_pruning fast_path_locks snapshot_reuse group_clear);

sub test_hot_updates
{
	my ($c, $major) = @_;
	for ([ 'on', 10, 1 ], [ 'off', 0, 11 ])
	{
		my ($value, $hot, $entries) = @$_;
		my $t = "hot_$value";
		sql($c, "CREATE TABLE $t (a int, b int, n int)", "INSERT INTO $t VALUES (1, 1, 0)",
			map { "CREATE INDEX ${t}_$_ ON $t ($_) WITH (deduplicate_items = off)" } qw(a b));

		is( sql($c, "SET dyno.hot_updates = $value", 'BEGIN', ("UPDATE $t SET n = n + 1") x 10,
				'SELECT n_tup_upd, n_tup_hot_upd FROM pg_stat_xact_user_tables'
				  . " WHERE relname = '$t'", 'COMMIT'),
			"10|$hot", "$major: hot_updates $value: $hot of 10 updates are HOT");
		is(sql($c, map { "SELECT count(*) FROM bt_page_items('${t}_$_', 1)" } qw(a b)),
			"$entries\n$entries", "$major: ... and each index has $entries entries");

		# From 16 on, a change to a column that only BRIN covers can be HOT.
		is( sql($c, "CREATE INDEX ${t}_n ON $t USING brin (n)",
				"SET dyno.hot_updates = $value", "UPDATE $t SET n = 1000",
				"SELECT value FROM brin_page_items(get_raw_page('${t}_n', 2), '${t}_n')"),
			'{10 .. 1000}', "$major: ... and a BRIN summary follows an update");
	}
	return;
}

sub test_page_pruning
{
	my ($c, $major) = @_;
	my $versions =
	  "SELECT count(*) FROM heap_page_items(get_raw_page('pruned', 0)) WHERE lp_flags = 1";
	my %scans = (
		seq => 'SET enable_indexscan = off; SET enable_bitmapscan = off',
		index => 'SET enable_seqscan = off; SET enable_bitmapscan = off',
		bitmap => 'SET enable_seqscan = off; SET enable_indexscan = off');
	my $read = 'SELECT FROM pruned WHERE a = 1 AND pad IS NULL';

	# With this fill factor, two versions of the row make the page due for pruning.
	my @prepare = ('SET dyno.page_pruning = off', 'TRUNCATE pruned',
		"INSERT INTO pruned VALUES (1, repeat('x', 500))",
		('UPDATE pruned SET pad = pad') x 5);
	sql($c, 'CREATE TABLE pruned (a int PRIMARY KEY, pad text) WITH (fillfactor = 10)');

	for my $scan (sort keys %scans)
	{
		is( sql($c, @prepare, $scans{$scan}, $read, $versions,
				'SET dyno.page_pruning = on', $read, $versions),
			"6\n1", "$major: $scan scans prune only with page_pruning on");
	}
	is(sql($c, @prepare, $versions, 'VACUUM pruned', $versions),
		"6\n1", "$major: vacuum prunes with page_pruning off");
	return;
}

sub test_fast_path_locks
{
	my ($c, $major, $watcher, $holder, $waiter) = @_;
	my $locks = "SELECT mode, fastpath FROM pg_locks WHERE pid = $holder->{pid}"
	  . " AND relation = 'locked'::regclass ORDER BY mode;";
	sql($c, 'CREATE TABLE locked (n int)');

	for ([ 'on', 'off', 't', 'f' ], [ 'off', 'on', 'f', 't' ])
	{
		my ($before, $after, @fast) = @$_;
		my $take_both = "BEGIN; SET LOCAL dyno.fast_path_locks = $before;"
		  . ' LOCK locked IN ACCESS SHARE MODE;'
		  . " SET LOCAL dyno.fast_path_locks = $after; LOCK locked IN ROW EXCLUSIVE MODE;";

		ask($holder, $take_both);
		is(ask($watcher, $locks), "AccessShareLock|$fast[0]\nRowExclusiveLock|$fast[1]",
			"$major: fast_path_locks $before, then $after, in one transaction");
		ask($holder, 'COMMIT;');
		is(ask($watcher, $locks), '', "$major: ... and commit releases both locks");
	}

	ask($holder, 'BEGIN; LOCK locked IN ACCESS SHARE MODE; SET LOCAL dyno.fast_path_locks = off;');
	ok( !eval { sql($c, 'SET dyno.fast_path_locks = off', 'BEGIN', 'LOCK locked NOWAIT'); 1 }
		  && $@ =~ /could not obtain lock/,
		"$major: with the switch off, a strong lock still finds a fast-path one");
	ask($holder, 'COMMIT;');

	ask($holder, 'BEGIN; SET LOCAL dyno.fast_path_locks = off; LOCK locked IN ROW EXCLUSIVE MODE;');
	$waiter->{in} .= "CREATE INDEX CONCURRENTLY ON locked (n);\n";
	await_wait($watcher, $waiter, 'virtualxid');
	ask($holder, 'INSERT INTO locked VALUES (1); COMMIT;');
	ask($waiter, '');
	is(ask($watcher, "SELECT count(*) FROM bt_page_items('locked_n_idx', 1);"),
		1, "$major: a concurrent index build waits for a writer's virtual id");
	return;
}

sub test_snapshot_reuse
{
	my ($major, $watcher, $reader) = @_;
	for ([ 'off', '10|0' ], [ 'on', '1|9' ])
	{
		my ($value, $expected) = @$_;
		ask($reader, "SET dyno.snapshot_reuse = $value;");
		ask($watcher, 'SELECT pg_current_xact_id(); SELECT pg_dyno_reset();');
		ask($reader, 'SELECT 1;' x 5);
		is( ask($watcher, 'SELECT snapshots_built, snapshots_reused FROM pg_dyno_backend_procarray'
				  . " WHERE purpose = 'snapshot' AND pid = $reader->{pid};"),
			$expected, "$major: snapshot_reuse $value: snapshots built and reused");
	}
	return;
}

sub test_group_clear
{
	my ($major, $watcher, $holder, @writers) = @_;
	for (
		[ [qw(on on on)], [qw(ProcArray ProcArrayGroupUpdate ProcArrayGroupUpdate)], '1|1|0|1|2' ],
		[ [qw(off off off)], [qw(ProcArray ProcArray ProcArray)], '3|3|3|0|0' ],
		[ [qw(on off on)], [qw(ProcArray ProcArray ProcArrayGroupUpdate)], '2|2|1|1|1' ])
	{
		my ($values, $events, $expected) = @$_;
		ask($writers[$_], "SET dyno.group_clear = $values->[$_]; BEGIN; SELECT pg_current_xact_id();")
		  for keys @writers;
		ask($watcher, 'SELECT pg_dyno_reset();');

		# Held shared, the lock lets the watcher through and stops commits.
		my $cue = hold($holder, "take('ProcArray', 0, 'shared', CUE)");
		for (keys @writers)
		{
			$writers[$_]{in} .= "COMMIT;\n";
			await_wait($watcher, $writers[$_], $events->[$_]);
		}
		release($cue);
		ask($_, '') for $holder, @writers;
		is( ask($watcher, 'SELECT acquisitions, waits, direct_commits, leader_commits,'
				  . " follower_commits FROM pg_dyno_procarray WHERE purpose = 'transaction_end';"),
			$expected, "$major: three contended commits with group_clear @$values");
	}
	return;
}

sub test_under_load
{
	my ($c, $major, $prefix, $watcher) = @_;

	# Clients change a switch between the statements of a transaction, and
	# hand it back to the configuration file when the transaction ends.
	my $flip = "SELECT set_config(('{" . join(',', @switches) . "}'::text[])"
	  . '[1 + floor(random() * ' . @switches . ')], (random() < 0.5)::text, true);';
	my $transfer = spew(temp_dir() . '/transfer.sql', <<~"END");
		\\set aid random(1, 500)
		\\set tid random(1, 10)
		\\set delta random(-5000, 5000)
		BEGIN;
		UPDATE pgbench_accounts SET abalance = abalance + :delta WHERE aid = :aid;
		$flip
		UPDATE pgbench_tellers SET tbalance = tbalance + :delta WHERE tid = :tid;
		$flip
		UPDATE pgbench_branches SET bbalance = bbalance + :delta;
		INSERT INTO pgbench_history (tid, aid, delta) VALUES (:tid, :aid, :delta);
		$flip
		COMMIT;
		END

	must_run(pgbench($c, $prefix, qw(-i -q)));
	sql($c, 'DELETE FROM pgbench_accounts WHERE aid > 500', 'VACUUM FULL pgbench_accounts',
		'CREATE INDEX ON pgbench_accounts (bid)',
		'CREATE INDEX ON pgbench_tellers USING brin (tbalance)');

	my $done = 'SELECT count(*) FROM pgbench_history;';
	my $balanced = 'SELECT count(DISTINCT coalesce(sum, 0)) = 1 FROM ('
	  . join(' UNION ALL ',
		map { "SELECT sum($_->[0]) FROM pgbench_$_->[1]" } [qw(abalance accounts)],
		[qw(tbalance tellers)], [qw(bbalance branches)], [qw(delta history)])
	  . ') AS sums;';

	# To truncate, vacuum would wait seconds for a lock that the load denies it.
	my @chores = (
		'VACUUM (TRUNCATE off) pgbench_accounts, pgbench_tellers, pgbench_branches;',
		'BEGIN; LOCK pgbench_accounts IN SHARE MODE; COMMIT;',
		'REINDEX INDEX CONCURRENTLY pgbench_accounts_bid_idx;',
		'ANALYZE pgbench_tellers; ALTER TABLE locked SET (fillfactor = 50);',
		'GRANT SELECT ON pgbench_accounts TO plain; REVOKE ALL ON pgbench_accounts FROM plain;');

	# The load ends when we end it. Meanwhile, go through every combination.
	my $load = start(pgbench($c, $prefix, qw(-n -c 4 -T 3600 -f), $transfer));
	my @unbalanced;
	my $off = 0;
	for my $step (0 .. 2**@switches - 1)
	{
		# A Gray code, in which each step changes one switch
		my $next = $step ^ ($step >> 1);
		configure([$watcher], $switches[$_] => $next >> $_ & 1 ? 'off' : 'on')
		  for grep { ($off ^ $next) >> $_ & 1 } keys @switches;
		$off = $next;

		my $goal = 100 + ask($watcher, $chores[ $step % @chores ] . $done);
		wait_until('the load has gone on', sub {
			die "pgbench: $load->{err}" if $load->{err};
			ask($watcher, $done) >= $goal;
		});
		push @unbalanced, $off if ask($watcher, $balanced) ne 't';
	}
	is($load->{err}, '', "$major: no client fails while the switches change");
	$load->{harness}->signal('TERM');
	finish($load);
	is("@unbalanced", '', "$major: the balances agree under every combination");

	# Clients report their statistics as they exit.
	wait_until('the clients have gone', sub {
		!ask($watcher, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench';");
	});
	is( ask($watcher, 'SELECT n_tup_hot_upd::float8 / n_tup_upd BETWEEN 0.1 AND 0.9'
			  . " FROM pg_stat_user_tables WHERE relname = 'pgbench_accounts';"),
		't', "$major: the load mixed HOT updates with others");

	# This updates pg_class while one of its indexes is being rebuilt. Under
	# load it could deadlock, whatever the switches say.
	sql($c, 'SET dyno.hot_updates = off', 'REINDEX INDEX pg_class_tblspc_relfilenode_index');

	# These cover the catalogs too. bt_index_parent_check() raises an error.
	is( sql($c, "SELECT relname, msg FROM pg_class, verify_heapam(oid, check_toast => true)"
			  . " WHERE relkind IN ('r', 't')"),
		'', "$major: amcheck finds no damage in any table");
	cmp_ok(
		sql($c, 'SELECT count(bt_index_parent_check(c.oid, heapallindexed => true))'
			  . " FROM pg_class c JOIN pg_am a ON a.oid = relam WHERE amname = 'btree'"),
		'>', 100, "$major: ... nor in any B-tree");
	return;
}

for my $major (@MAJORS)
{
	my $prefix = build_prefix("dyno:$major");
	my $c = create_cluster("s$major", $prefix, 'autovacuum=off', 'fsync=off');
	install_locker($c, $prefix);
	sql($c, 'CREATE EXTENSION pageinspect', 'CREATE EXTENSION amcheck', 'CREATE ROLE plain');

	for my $switch (@switches)
	{
		ok( !eval { sql($c, 'SET ROLE plain', "SET $switch = off"); 1 }
			  && $@ =~ /permission denied to set/, "$major: $switch is for superusers");
	}
	is(sql($c, map { "SHOW $_" } @switches), join("\n", ('on') x @switches),
		"$major: all are on by default");

	test_hot_updates($c, $major);
	test_page_pruning($c, $major);

	my @sessions = map { session($c) } 1 .. 5;
	test_fast_path_locks($c, $major, @sessions);
	test_snapshot_reuse($major, @sessions);
	test_group_clear($major, @sessions);
	test_under_load($c, $major, $prefix, $sessions[0]);
	must_pgdyno('cluster', 'destroy', $c);
}

done_testing();
