# What the clients do with pgbench's options, with COPY, and with programs.
use strict;
use warnings FATAL => 'all';

use DynoReport;
use DynoTest;
use JSON::PP qw(encode_json);
use Test::More;

new_home();
my ($stock, $dyno) = map { build_prefix($_) } qw(stock dyno);
chdir temp_dir() or die "chdir: $!\n";
my @once = qw(--no-relink --budget 1ms --json);

# Runs a workload of these lines of workload.ini and these files.
sub run_workload
{
	my ($ini, $files, @args) = @_;
	my $dir = temp_dir();
	spew("$dir/$_", $files->{$_}) for keys %{$files};
	spew("$dir/workload.ini", "[workload]\nformat = 1\n$ini");
	return pgdyno_json('run', $stock, '-w', $dir, @once, @args)->{cells}[0]{metrics};
}

# Sequences survive a rollback. "tries" counts them, and "drawn" keeps the number of the last.
my %conflicts = (
	'setup.sql' => <<'END',
CREATE SEQUENCE tries;
CREATE SEQUENCE drawn;
CREATE FUNCTION third_time(number bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	try bigint := nextval('tries') % 3;
BEGIN
	IF try <> 1 AND number <> currval('drawn') THEN
		PERFORM 1 / 0;
	END IF;
	PERFORM setval('drawn', number);
	IF try <> 0 THEN
		RAISE serialization_failure;
	END IF;
END $$;
END
	'call.sql' => "\\set n random(1, 1000000000)\nBEGIN;\nSELECT third_time(:n);\nCOMMIT;\n");

for my $driver (qw(pgdyno pgbench))
{
	my $metrics = run_workload("setup = setup.sql\njob = call.sql\nmax_tries = 3\n", \%conflicts, '--driver', $driver);
	is_deeply([ @{$metrics}{qw(transactions failed_transactions retried_transactions retries)} ],
		[ 1, 0, 1, 2 ], "$driver retries with the same random numbers");
}
is(run_workload("setup = setup.sql\njob = call.sql\n", \%conflicts, qw(--max-tries 0))->{retries}, 2, '--max-tries 0 sets no limit');
spew($_, $conflicts{$_}) for keys %conflicts;
fails_like([ 'run', $stock, qw(--setup setup.sql --job call.sql), @{$_}, @once ], 1, qr/every transaction failed/, "@{$_} gives up")
  for [qw(--max-tries 2)], [qw(--max-tries 0 --latency-limit 0.001)];

# The server can do 50 of the 200 transactions that arrive in a second.
my @overload = ('run', $stock, '-c', 'SELECT pg_sleep(0.02)', qw(--rate 200 --round 1s), @once);
for my $driver (qw(pgdyno pgbench))
{
	my $document = pgdyno_json(@overload, qw(--latency-limit 15 --driver), $driver);
	my $metrics = $document->{cells}[0]{metrics};
	is($metrics->{late_transactions}, $metrics->{transactions}, "$driver counts late transactions");
	cmp_ok($metrics->{skipped_transactions}, '>', $metrics->{transactions}, '... and skips those that cannot be in time');
	ok((grep { $_->{kind} eq 'skipped' } @{ $document->{warnings} }), '... with a warning');
}
my $behind = pgdyno_json(@overload, qw(--rate 5000 --round 300ms));
cmp_ok($behind->{cells}[0]{metrics}{mean_ms} - $behind->{cells}[0]{metrics}{lag_ms}, '>=', 20, 'the latency is the lag and the work');
ok((grep { $_->{kind} eq 'behind' } @{ $behind->{warnings} }), 'a server that is behind the rate gets a warning');

# One round is stored 20 times, with a mean on B that is about twice as high.
pgdyno_json('compare', $stock, $stock, '-c', 'SELECT 1', qw(--rate 500 --round 20ms), @once);
my $export = exported();
my $samples = $export->{pgdyno_result}{cells}[0]{samples};
my @pair = splice @{$samples};
for my $round (1 .. 20)
{
	push @{$samples}, map {
		+{ %{$_}, round => $round, metrics => { %{ $_->{metrics} }, p50_ms => 1 + $_->{side} * (-1)**$round / 1000, mean_ms => 1 + $_->{side} * (1 + $round / 100) } }
	} @pair;
}
$export->{pgdyno_result}{id} = '20260101-000000-0000';
must_pgdyno('import', spew('tail.json', encode_json($export)));
like(must_pgdyno(qw(report 20260101)), qr/\AB has the same p50_ms.*^Warning: The verdict is on the median/ms, 'a stall that the median hides gets a warning');

# Each transaction checks that it is its session's first, and how it logged in.
my $first = "SELECT 1 / (current_setting('seen.before', true) IS NULL AND system_user LIKE :method)::int;\nSET seen.before = 1;\n";
for my $protocol (qw(simple prepared))
{
	my $method = $protocol eq 'simple' ? q{'scram%'} : 'scram%';
	my $metrics = run_workload("scripts = s.sql\nconnect = yes\nauth = scram\nclients = 2\n", { 's.sql' => $first },
		'--protocol', $protocol, '-D', "method=$method", qw(--round 50ms --rate 300));
	cmp_ok($metrics->{transactions}, '>', 1, "each $protocol transaction logs in anew with SCRAM");
}
fails_like([ 'run', $stock, '-c', 'SELECT pg_sleep(600)', qw(--connect --timeout 1s), @once ], 1, qr/no transaction has ended/, 'a hang under --connect');

# The file is far larger than a socket's buffer, and one client waits for the other's lock.
spew("it's.csv", join q{}, map { "$_,text\n" } 1 .. 100_000);
my $copied = run_workload(
	"setup = setup.sql\njob = copy.sql\nclients = 4\n[metrics]\nrows = SELECT count(*) FROM t\ninline = SELECT count(*) FROM t WHERE s = 'a; b'\n",
	{ 'setup.sql' => <<'SETUP', 'copy.sql' => <<'SCRIPT' =~ s/\n/\r\n/gr });
CREATE TABLE t (n int, s text);
CREATE FUNCTION one_at_a_time() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
CREATE TRIGGER wait BEFORE INSERT ON t EXECUTE FUNCTION one_at_a_time();
SETUP
BEGIN;
\COPY t (n, s) FROM 'it''s.csv' WITH (format csv)
COMMIT;
copy t from stdin;
1	a; b
\.
\copy (SELECT * FROM t WHERE n < 9 + :client_id) to stdout
COPY t TO STDOUT (format binary);
SCRIPT
is_deeply([ @{$copied}{qw(rows inline)} ], [ 400_004, 4 ], 'COPY from a file, from the script, and to the client');
like(must_pgdyno('report'), qr/^rows +400,004\ninline +4$/m, "a report shows the workload's own metrics");
like(must_pgdyno(qw(report --format html)), qr{>rows</td><td class="r">400,004<}, '... in HTML too');
spew('table.sql', 'CREATE TABLE t (n int);');
for (
	[ '\copy t from missing.csv', 1, qr/could not read "missing.csv"/ ],
	[ "\\copy t from 'it''s.csv'", 1, qr/invalid input syntax for type integer/ ],
	[ '\copy t to out.csv', 2, qr/"to stdout"/ ],
	[ 'COPY (SELECT 1 / (n - 5000) FROM generate_series(1, 9999) n) TO STDOUT', 1, qr/division by zero/ ])
{
	fails_like([ 'run', $stock, qw(--setup table.sql -c), $_->[0], @once ], @{$_}[ 1, 2 ], $_->[0]);
}

# Only the pg_config of a server's own build names the directory that it has.
spew('own.sh', <<'END', 0755);
#!/bin/sh
test "$(pg_config --pkglibdir)" = "$(psql -Atc "SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR'")"
END
spew('own.sql', "\\setshell own ./own.sh && echo 1\nSELECT :own;\n");
spew('own-setup.sql', "\\! ./own.sh\nSELECT 1 / (:SHELL_EXIT_CODE = 0)::int;\n");
for my $work ([qw(--program ./own.sh --round 20ms --setup own-setup.sql)], [qw(--job own.sql)])
{
	my $job = pgdyno('compare', $stock, $dyno, @{$work}, @once);
	is($job->{status}, 0, "@{$work}: each side has its own programs") or diag $job->{err};
}
fails_like([ 'run', $stock, '--program', 'ls', @once ], 2, qr/has no program "ls"/, "a program that is not the build's");
fails_like([ 'compare', $stock, $stock, '--program', 'pg_dump --table none', @once ], 1, qr/A failed in pg_dump/, 'a program that fails');

for (
	[ [qw(-c 8)], qr/--clients/ ],
	[ [qw(-w select-only --rate 0)], qr/not a valid rate/ ],
	[ [qw(-w select-only --rate 10 --metric tps)], qr/--rate fixes the metric/ ],
	[ [qw(-w select-only --max-tries many)], qr/not a valid number of tries/ ],
	[ [qw(-w select-only --transactions 5)], qr/add --measure/ ],
	[ [qw(-w select-only --measure recovry)], qr/recovery/ ],
	[ [qw(-w select-only --connect --metric instructions)], qr/cannot be counted with --connect/ ],
	[ [qw(-w select-only --initdb-arg --waldir=/x)], qr/initdb cannot be given/ ],
	[ [qw(-w select-only --plan-only --protocol prepared)], qr/do not go together/ ],
	[ [ '--program', 'pg_dump > out' ], qr/without a shell/ ],
	[ [qw(--program pg_dump --clients 2)], qr/more than one client/ ],
	[ [ '-c', 'SELECT 1 AS n \gset', '--plan-only' ], qr/only planned/ ],
	[ [ '-c', 'COPY t TO STDOUT', qw(--driver pgbench) ], qr/COPY through the client/ ],
	[ [qw(--queries missing)], qr/not a directory/ ],
	[ [ '--queries', temp_dir() ], qr/no query in/ ],
	[ [qw(-w select-only --extension missing)], qr/not a directory/ ],
	[ [qw(-w select-only stock+missing.patch)], qr/no patch "missing.patch"/ ],
	[ [qw(-w select-only x=stock x=dyno)], qr/two SPECs are named "x"/ ])
{
	fails_like([ 'compare', $stock, $stock, @{ $_->[0] } ], 2, $_->[1], "@{ $_->[0] }");
}

done_testing();
