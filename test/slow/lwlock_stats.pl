# Our counts against those that an LWLOCK_STATS build prints for the same run.
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoTest;
use Test::More;

my $home = new_home();

for my $major (@MAJORS)
{
	my $prefix = build_prefix("dyno:$major", '--cflags=-DLWLOCK_STATS');
	my $c = create_cluster("s$major", $prefix, 'dyno.count_acquisitions=on',
		'autovacuum=off', 'fsync=off', 'wal_buffers=64kB');
	my $log = "$home/clusters/$c/server.log";
	my $watcher = session($c);
	my $alone = sub {
		ask($watcher, 'SELECT count(DISTINCT pid) FROM pg_dyno_backend_procarray'
			  . " WHERE backend_type = 'client backend';") == 1;
	};

	# What exited processes counted: the totals, less those still alive.
	my $departed = sub {
		my ($function, $key, @columns) = @_;
		my $sums = join ', ', map { "sum(sign * coalesce($_, 0))" } @columns;
		return map { split /\|/, $_, 2 } split /\n/, ask($watcher,
			"SELECT $key, $sums FROM (SELECT 1 AS sign, * FROM $function(false)"
			  . " UNION ALL SELECT -1, * FROM $function(true)) s GROUP BY 1;");
	};

	must_run(pgbench($c, $prefix, qw(-i -q -s 4)));
	wait_until('the loader has gone', $alone);
	ask($watcher, 'SELECT pg_dyno_reset();');
	my $offset = -s $log;
	must_run(pgbench($c, $prefix, qw(-n -c 32 -j 2 -t 500)));
	wait_until('the clients have gone', $alone);

	my %theirs;
	for (split /\n/, substr(slurp($log), $offset))
	{
		my ($lock, @counts) =
		  /lwlock (\w+) \S+ shacq (\d+) exacq (\d+) blk (\d+) spindelay \d+ dequeue self (\d+)/
		  or next;
		$theirs{$lock}[$_] += $counts[$_] for 0 .. 3;
	}
	my %ours = $departed->('pg_dyno_lwlocks', 'lock',
		(map { "acquisitions * (mode = '$_')::int" } qw(shared exclusive)),
		'sleeps', 'dequeues');

	# The watcher takes our own lock between its two readings.
	my @compared = grep { $_ ne 'pg_dyno' } sort keys %theirs;
	is($ours{$_}, join('|', @{ $theirs{$_} }), "$major: $_ is $ours{$_}") for @compared;
	cmp_ok($theirs{WALInsert}[2] + $theirs{BufferContent}[2] + $theirs{WALWrite}[2], '>', 100,
		"$major: there were waits to compare");

	my %purposes = $departed->('pg_dyno_procarray', "'all'",
		'acquisitions - coalesce(direct_commits, 0)');
	is($purposes{all}, $theirs{ProcArray}[0] + $theirs{ProcArray}[1],
		"$major: every acquisition of ProcArrayLock has a purpose");
	must_pgdyno('cluster', 'destroy', $c);
}

done_testing();
