# The cost of the patches and of pg_dyno, in instructions per transaction.
# Usage: make benchmark-instructions [ARGS="CLIENTS..."]
#
# The whole server runs under callgrind. Each client warms up, then calls one
# SQL function that zeroes its backend's counts and, later, one that dumps them.
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoTest;

my $home = new_home();
my $WARM_UP = 20;
my @traced = ('dyno.trace=on');
my @setups = (
	[ 'stock', 'stock' ],
	[ 'not loaded', 'dyno', 'shared_preload_libraries=' ],
	[ 'counters', 'dyno' ],
	[ 'tracing', 'dyno', @traced ],
	[ 'tracing, query ids', 'dyno', @traced, 'compute_query_id=on' ],
	[ 'every acquisition', 'dyno', 'dyno.count_acquisitions=on' ]);

# Copies, which the server's user can reach without pgdyno's help
my %prefix = map { $_ => temp_dir() . '/pgsql' } qw(stock dyno);
must_run('cp', '-a', build_prefix($_), $prefix{$_}) for keys %prefix;

# With asynchronous commits, hint bits would depend on the WAL writer's timing.
create_cluster('template', $prefix{stock}, 'autovacuum=off', 'shared_buffers=1GB',
	'fsync=off');
must_run(pgbench('template', $prefix{stock}, qw(-i -q -s 10)));
must_pgdyno(qw(cluster stop template));
my $cluster = "$home/clusters/template";
chmod 0755, "$home/clusters";
must_run('cp', '-a', "$cluster/data", "$cluster/clean");

# Instructions in all, in each function, in calls to pg_dyno and in its wait
# hooks; and waits.
sub read_profiles
{
	my %sum = map { $_ => 0 } qw(all module wait_hooks waits);
	for my $profile (map { slurp($_) } @_)
	{
		$sum{all} += ($profile =~ /^totals: (\d+)/m)[0];
		for my $block (split /^fn=/m, $profile =~ s/^calls=.*\n.*\n//mgr)
		{
			my ($function) = $block =~ /^(\S+)/;
			$sum{"in $function"} += $_ for $block =~ /^[-+*\d]\S* (\d+)$/mg;
		}
		my $object = '';
		while ($profile =~ /^ob=(.*)|^(?:cob=(.*)\n)?(?:cf[il]=.*\n)?cfn=(\w+).*\ncalls=(\d+).*\n\S+ (\d+)/mg)
		{
			$object = $1, next if defined $1;
			my ($into, $callee, $calls, $cost) = ($2 // $object, $3, $4, $5);
			$sum{waits} += $calls if $callee eq 'trace_end_wait';
			next if index($object, 'pg_dyno.so') >= 0
			  ? $callee ne 'LWLockAcquire'
			  : index($into, 'pg_dyno.so') < 0;

			# The hook for ProcArrayLock takes the lock, which is not its cost.
			$sum{module} += $callee eq 'LWLockAcquire' ? -$cost : $cost;
			$sum{wait_hooks} += $cost if $callee =~ /^(on_lwlock_event|stamp_waker)$/;
		}
	}
	return \%sum;
}

sub measure
{
	my ($clients, $works, $build, @settings) = @_;
	my $dir = temp_dir();
	my %sums;

	give_to_ordinary_user($dir);
	must_run('rm', '-rf', "$cluster/data");
	must_run('cp', '-a', "$cluster/clean", "$cluster/data");
	mkdir "$cluster/socket", 0700;
	give_to_ordinary_user("$cluster/socket");
	unshift @settings, 'shared_preload_libraries=pg_dyno' if $build eq 'dyno';
	my $server = start(as_ordinary_user(
		qw(env -C / valgrind --quiet --tool=callgrind --compress-strings=no
		  --zero-before=pg_client_encoding --dump-before=pgsql_version),
		"--callgrind-out-file=$dir/%p", "$prefix{$build}/bin/postgres",
		'-D', "$cluster/data", map { ('-c', $_) } @settings));
	wait_until('the server is ready', sub { $server->{err} =~ /ready to accept/ });

	for my $work (@$works)
	{
		my ($name, $protocol, $count) = @$work;
		my $last = $WARM_UP + $count / $clients;
		my $body = run("$prefix{stock}/bin/pgbench", "--show-script=$name")->{err};
		my $script = spew("$dir/script", <<"END");
\\if :n = $WARM_UP
SELECT pg_client_encoding();
\\elif :n = $last
SELECT version();
\\endif
\\set n :n + 1
$body
END
		must_run(pgbench('template', $prefix{stock}, qw(-n -s 10 -D n=0 --random-seed=1),
			'-M', $protocol, '-c', $clients, '-t', $last + 1, '-f', $script));
		my @profiles = glob "$dir/*.1";
		@profiles == $clients or die "expected a profile for each client";
		my $sum = $sums{"$name, $protocol"} = read_profiles(@profiles);
		$_ /= $count for values %$sum;
		unlink @profiles;
	}
	$server->{harness}->signal('QUIT');
	finish($server);
	return \%sums;
}

sub largest_differences
{
	my ($sum, $base) = @_;
	my %more = map { $_ => ($sum->{$_} // 0) - ($base->{$_} // 0) }
	  grep { /^in / } keys %$sum, keys %$base;
	my @largest = (sort { abs $more{$b} <=> abs $more{$a} } keys %more)[ 0 .. 7 ];
	return join ', ', map { sprintf '%+.0f %s', $more{$_}, $_ } @largest;
}

$| = 1;
my $row = "%7s  %-21s  %-18s  %12s  %8s  %10s  %6s  %8s\n";
printf $row, 'clients', 'work', 'server', 'instructions', 'vs stock', 'in pg_dyno',
  'waits', 'per wait';
for my $clients (@ARGV ? @ARGV : (1, 32))
{
	my @works = ([ 'select-only', 'prepared', 3200 ], [ 'tpcb-like', 'prepared', 1600 ]);
	push @works, [ 'select-only', 'simple', 1600 ] if $clients == 1;
	my $stock;
	for my $setup ($clients == 1 ? @setups : @setups[ 0 .. 3 ])
	{
		my ($label, @server) = @$setup;
		my $sums = measure($clients, \@works, @server);
		$stock //= $sums;
		for my $work (sort keys %$sums)
		{
			my $sum = $sums->{$work};
			printf $row, $clients, $work, $label, sprintf('%.0f', $sum->{all}),
			  sprintf('%+.3f%%', 100 * ($sum->{all} / $stock->{$work}{all} - 1)),
			  sprintf('%.3f%%', 100 * $sum->{module} / $sum->{all}),
			  sprintf('%.3f', $sum->{waits}),
			  $sum->{waits} > 0.01 ? sprintf('%.0f', $sum->{wait_hooks} / $sum->{waits}) : '-';
			print '         ', largest_differences($sum, $stock->{$work}), "\n"
			  if $label eq 'not loaded';
		}
	}
}
