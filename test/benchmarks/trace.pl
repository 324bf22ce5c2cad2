# Does a trace name a planted bottleneck, how true are its samples, and what do they cost?
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoPlant;
use DynoTest;
use List::Util qw(sum0);

my $SECONDS = 10;
my $POINT_READ = "\\set aid random(1, 100000 * :scale)\nSELECT abalance FROM pgbench_accounts WHERE aid = :aid;\n";

# Each has the settings, pgbench's scale, a set-up, a script (or TPC-B), and what the first sentence must say.
my @PLANTS = (
	{ name => 'a hot row', expected => qr/is row locks/ },
	{   name => 'a hot index page',
		settings => ['synchronous_commit=off'],
		setup => 'CREATE UNLOGGED TABLE events (id bigserial PRIMARY KEY)',
		script => 'INSERT INTO events SELECT FROM generate_series(1, 1000);',
		expected => qr/is page locks/,
		exact => qr/is page locks, mostly on the index events_pkey/ },
	{   name => 'small WAL buffers',
		settings => ['wal_buffers=64kB'],
		setup => 'CREATE TABLE log (n int, body text)',
		script => q{INSERT INTO log SELECT g, repeat('x', 1000) FROM generate_series(1, 100) g;},
		expected => qr/is the WAL:.*the WAL buffers were full/ },
	{   name => 'a sleep under ProcArrayLock',
		script => "$POINT_READ SELECT hammer('ProcArray', 0, 1);",
		expected => qr/is ProcArrayLock/ },
	{   name => 'the same, patched into each commit',
		patch => { 'src/backend/storage/ipc/procarray.c' => sub { s/^ProcArrayEndTransactionInternal\([^;{]*\{.*?\n\n\K/\tpg_usleep(500);\n/ms } },
		script => 'SELECT pg_current_xact_id();',
		expected => qr/is ProcArrayLock/ },
	{   name => 'slow reads',
		settings => [qw(debug_io_direct=data shared_buffers=16MB)],
		scale => 20,
		script => $POINT_READ,
		expected => qr/is reading data files, not locks/ },
	{   name => 'plain CPU',
		script => 'SELECT count(*) FROM pgbench_accounts WHERE abalance = 1;',
		expected => qr/is the CPU, not locks/ });

# The largest gap, in points, between a lock's sampled share and its exact one
sub largest_gap
{
	my ($trace) = @_;
	my ($shares, %exact) = $trace->{sampled}{shares};
	$exact{"LWLock:$_->{lock}"} += $_->{session_wait_time} / 1000 / $trace->{sampled}{session_seconds} for @{ $trace->{locks} };
	my %gaps = map { $_ => 100 * abs(($shares->{$_} // 0) - ($exact{$_} // 0)) } keys %exact, grep { /^LWLock:/ } keys %{$shares};
	my ($worst) = sort { $gaps{$b} <=> $gaps{$a} } keys %gaps;
	return 'no LWLock waits' if !$worst;
	return sprintf '%.1f points at most (%s: %.1f%% sampled, %.1f%% exact), with %d of %d waits lost', $gaps{$worst}, $worst,
	  100 * ($shares->{$worst} // 0), 100 * ($exact{$worst} // 0), $trace->{lost}, $trace->{lost} + $trace->{waits};
}

sub trace_plant
{
	my ($prefix, $plant, @more) = @_;
	my $is_dyno = -e "$prefix/share/extension/pg_dyno.control";
	my $cluster = create_cluster('plant', $prefix, @{ $plant->{settings} // [] }, $is_dyno ? 'dyno.trace_buffer=256MB' : ());
	install_locker($cluster, $is_dyno ? $prefix : build_prefix('stock'));
	must_run(pgbench($cluster, $prefix, qw(-i -q -s), $plant->{scale} // 1));
	sql($cluster, $plant->{setup} // 'SELECT', @more, 'CHECKPOINT');
	my $load = start(pgbench($cluster, $prefix, qw(-n -c 8 -j 2 -M prepared -T 600 -s), $plant->{scale} // 1,
		$plant->{script} ? ('-f', spew(temp_dir() . '/script.sql', $plant->{script})) : ()));
	sleep 1;
	my $trace = pgdyno_json('trace', $cluster, '--json', '--seconds', $SECONDS);
	$load->{harness}->signal('TERM');
	finish($load);
	must_pgdyno(qw(cluster destroy), $cluster);

	my $expected = $is_dyno && $plant->{exact} || $plant->{expected};
	printf "  %s: %s\n    %s\n", $plant->{name}, $trace->{bottleneck}{text} =~ $expected ? 'named' : 'NOT NAMED', $trace->{bottleneck}{text};
	printf "    samples against exact waits: %s\n", largest_gap($trace) if $is_dyno;
	print must_pgdyno('report'), "\n" if $ENV{REPORTS};
	return;
}

sub cpu_seconds
{
	my @pids = @_;
	return sum0 map { (split q{ }, slurp($_))[0] / 1e9 } map { glob "/proc/$_/task/*/schedstat" } @pids;
}

# A change of under 1% is below the noise of throughput, so this takes the CPU time that sampling uses.
sub sampling_cost
{
	my ($prefix, $name, @load) = @_;
	my $cluster = create_cluster('cost', $prefix);
	must_run(pgbench($cluster, $prefix, qw(-i -q)));
	my $load = start(pgbench($cluster, $prefix, qw(-n -j 2 -M prepared -T 600), @load));
	my $trace = start($PGDYNO, 'trace', $cluster, qw(--seconds 300));
	wait_until('it is recording', sub { $trace->{err} =~ /recording for/ });
	my @pids = ($trace->{harness}{KIDS}[0]{PID},
		split /\n/, sql($cluster, q{SELECT pid FROM pg_stat_activity WHERE application_name = 'pgdyno sampler'}));
	my $before = cpu_seconds(@pids);
	sleep $SECONDS;
	printf "  %s: %.2f%% of the machine's CPU time\n", $name, 100 * (cpu_seconds(@pids) - $before) / $SECONDS / must_run('nproc');
	$_->{harness}->signal('INT') for $trace, $load;
	finish($_) for $trace, $load;
	must_pgdyno(qw(cluster destroy), $cluster);
	return;
}

sub plant_build
{
	my ($plant) = @_;
	return build_prefix('dyno', $plant->{patch} ? ('--patch', make_patch(%{ $plant->{patch} })) : ());
}

new_home();
run_parts(
	dyno => sub { trace_plant(plant_build($_), $_) for @PLANTS },
	release => sub { trace_plant(build_prefix('release:18.6'), $_) for grep { !$_->{patch} } @PLANTS },

	# Without pg_dyno_wait_events(), the samples are taken as on a release, but there are exact waits to check them by.
	activity => sub { trace_plant(plant_build($_), $_, 'DROP EXTENSION pg_dyno', q{CREATE EXTENSION pg_dyno VERSION '1.0'}) for @PLANTS },
	cost => sub {
		sampling_cost(build_prefix('stock'), @{$_})
		  for [ 'select-only, 8 clients', qw(-S -c 8) ], [ 'select-only, 64 clients', qw(-S -c 64) ],
		  [ 'TPC-B at scale 1, 8 clients', qw(-c 8) ], [ 'TPC-B at scale 1, 64 clients', qw(-c 64) ];
	});
