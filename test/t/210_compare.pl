# pgdyno compare: verdicts, exit statuses, and sides that fail.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

my $home = new_home();
my $dir = temp_dir();
my $stock = build_prefix('stock');

# The setting stands in for a change in the server: it is 100 by default.
my $knob = 'default_statistics_target';
my $value = "current_setting('$knob')::int";

sub compare
{
	my ($script, @options) = @_;
	my $job = pgdyno('compare', $stock, $stock, '--script', spew("$dir/work.sql", $script),
		qw(--round 50ms --json), @options);
	$job->{result} = decode_json($job->{out}) if $job->{out};
	$job->{cell} = $job->{result}{cells}[0];
	return $job;
}

my $counting = "SELECT count(*) > 0 FROM generate_series(1, $value);";
my $job = compare($counting, '--set-b', "$knob=10000", '--check');
my $cell = $job->{cell};
is($cell->{verdict}, 'slower', 'a hundred times the work is slower');
ok($cell->{low} < $cell->{speed_ratio} && $cell->{speed_ratio} < $cell->{high},
	'the ratio lies in its interval');
cmp_ok($cell->{high}, '<', 0.98, '... and that beyond the margin');
is($job->{status}, 1, '--check calls it bad');
is($cell->{method}, 'slices', 'it ran in slices');
is_deeply([ grep { !/^(load|driver|unpinned)$/ } map { $_->{kind} } @{ $job->{result}{warnings} } ],
	[], 'nothing in the set-up to warn of');
ok($cell->{sides}[1]{metrics}{$_} > 0, "B's $_")
  for qw(p50_ms p99_ms max_ms cpu_us_per_transaction);
is_deeply(pgdyno_json(qw(report --format json)), $job->{result}, 'the result is stored');
like(must_pgdyno('report'), qr/^B: .*$knob=10000\n.* slower +0\.\d+x/ms, 'as text');

$job = compare($counting, '--set-a', "$knob=10000", '--check');
is("$job->{cell}{verdict} $job->{status}", 'faster 0', 'the other way round');
$job = compare($counting, qw(--margin 90));
is("$job->{cell}{verdict} $job->{status}", 'same 0', 'no change, and a wide margin');
$job = compare($counting, '--set-b', "$knob=10000", qw(--budget 1ms --check));
is("$job->{cell}{verdict} $job->{status}", 'inconclusive 125', 'one round decides nothing');
is($job->{cell}{high}, undef, '... and has no interval');

my %failures = (
	'a failed statement' => [ "SELECT 1 / ($value - 101);", qr/work\.sql:1: .*division by zero/ ],
	'a crash' => [
		"DO \$\$ BEGIN IF $value = 101 THEN EXECUTE format("
		  . "'COPY (SELECT) TO PROGRAM ''kill -KILL %s''', pg_backend_pid()); END IF; END \$\$;",
		qr/terminated by signal 9/ ],
	'a hang' => [ "SELECT pg_sleep(1000 * ($value - 100));", qr/no transaction has ended for 2 s/ ]);
for my $name (sort keys %failures)
{
	my ($script, $pattern) = @{ $failures{$name} };
	$job = compare($script, '--set-b', "$knob=101", qw(--timeout 2s));
	is_deeply([ @{ $job->{cell} }{qw(verdict failed_side speed_ratio)}, $job->{status} ],
		[ 'failed', 'B', undef, 1 ], "$name fails the cell");
	like($job->{cell}{error}, $_, '... and says why') for $pattern, qr/server's log ends/;
}
is_deeply([ servers_in($home) ], [], 'no server is left');

$job = compare("BEGIN;\nLOCK t;\nSELECT 1;\nEND;", '--script', spew("$dir/read.sql", 'TABLE t;'), '--setup', spew("$dir/t.sql", 'CREATE TABLE t ();'),
	qw(--protocol prepared --timeout 20s --budget 1ms --clients), 8 * must_run('nproc'));
is_deeply([ $job->{status}, $job->{cell}{error} ], [ 0, undef ], 'a client that prepares does not hold up the one whose lock it needs');

my $failing = $failures{'a failed statement'}[0];
is(compare($failing, '--set-b', "$knob=101", '--check')->{status}, 125, '--check skips a failing B');
is(compare($failing, '--set-a', "$knob=101", '--check')->{status}, 128, '... and stops at a failing A');
is(compare('SELECT 1 / 0;', '--check')->{status}, 128, "... even if B fails too, try $_") for 1 .. 4;
is(compare($failing, qw(--check --marjin 1))->{status}, 128, '... or at bad usage');
spew("$dir/unusable/bin/postgres", "#!/bin/sh\nexit 1\n", 0755);
fails_like([ 'compare', $stock, $_->[0], qw(-w select-only --check) ], $_->[1], qr/missing or does not run/, $_->[2])
  for [ "$dir/unusable", 125, 'a B that does not run' ], [ $dir, 128, 'a directory that is no build' ];
$job = compare($failing, '--sweep', "$knob=100,101", qw(--budget 1ms));
is_deeply([ map { $_->{verdict} } @{ $job->{result}{cells} } ],
	[qw(inconclusive failed)], 'other cells go on after a failure');

my $misfit = spew("$dir/misfit.patch", "--- a/COPYRIGHT\n+++ b/COPYRIGHT\n@@ -1 +1 @@\n-old\n+new\n");
my $own_home = new_home(cold => 1);
must_run('cp', '-rL', "$home/sources", $own_home);
fails_like([ 'compare', $stock, qw(stock -w select-only --check --accept-minor --patch-b), $misfit ],
	125, qr/misfit\.patch/, 'a B that cannot be built');

fails_like([qw(compare stock stock -w select-only -D sacle=9)], 2, qr/uses the variable "sacle"/, 'a misspelt variable');
$job = compare('SELECT 1 / (max(aid) = :Scale * 100000)::int FROM pgbench_accounts;', qw(-D Scale=2 --budget 1ms));
is_deeply([ $job->{status}, $job->{cell}{workload}{variables} ], [ 0, { scale => 2 } ], 'a variable in capitals sizes the tables too');
fails_like([ 'compare', $stock, $stock, qw(-w copy-ring --steady) ], 2, qr/is a job/, 'a job is never steady');
fails_like([qw(compare stock stock)], 2, qr/no workload or script was given/, 'no work');
fails_like([qw(compare stock stock -w select-onyl)], 2, qr/did you mean "select-only"/, 'a misspelt workload');
fails_like([ qw(compare stock stock -w select-only), @$_ ], 2, qr/\Q$_->[1]/, "@$_")
  for [qw(--clients 0)], [qw(--margin lots)], [qw(--method fast)], [qw(--budget soon)];

done_testing();
