# Queries on shared servers, planning, initdb's arguments, and the WAL of a load.
use strict;
use warnings FATAL => 'all';

use DynoReport;
use DynoTest;
use JSON::PP qw(decode_json);
use List::Util qw(sum0);
use Test::More;

new_home();
my ($stock, $dyno) = map { build_prefix($_) } qw(stock dyno);
chdir temp_dir() or die "chdir: $!\n";
my @once = qw(--no-relink --round 20ms --budget 1ms --json);

# The queries fail if the table has changed. The set-up lies among them.
spew('q/setup.sql', 'CREATE TABLE t AS SELECT 1 AS n;');
spew("q/$_", "\xef\xbb\xbfSELECT 1 / (count(*) = 1)::int\r\nFROM t;\r\n") for qw(a.sql B.SQL c.sql);
spew('q/notes.txt', 'not SQL');
my @queries = qw(--setup q/setup.sql --queries q);

# This runs once on each new server.
my $starts = spew('starts', q{}, oct 666);
spew('note-start.sql', "\\! echo started >>starts\n");
my $run = pgdyno_json('run', $stock, @queries, qw(--before note-start.sql --no-relink --round 20ms --json));
is_deeply([ map { "$_->{label} $_->{rounds}" } @{ $run->{cells} } ], [ 'B.SQL 5', 'a.sql 5', 'c.sql 5' ], 'each .sql file but the set-up is a cell');
is(slurp($starts), "started\n" x 5, 'they share one new server in each round');

spew('q/writes.sql', 'INSERT INTO t VALUES (2);');
is(pgdyno('run', $stock, @queries, qw(--no-relink --round 20ms))->{status}, 0, 'no query sees what another wrote');
spew('q/writes.sql', 'SELECT 1 / 0;');
my $failed = decode_json(pgdyno('compare', $stock, $dyno, @queries, @once)->{out});
is_deeply([ map { $_->{verdict} } @{ $failed->{cells} } ], [ ('inconclusive') x 3, 'failed' ], 'the others go on after a query fails');
is_deeply($failed->{geometric_means}, [], '... and there is no mean of the rest');

# The second query needs the first, which ends in a branch that is not taken.
my $joined = pgdyno_json('bisect', '--builds', "$stock,$dyno", '-c', "SET query.before TO 1;\n\\if false\nSELECT 1 / 0;\n\\endif",
	'-c', "SELECT 1 / current_setting('query.before')::int; RESET query.before", qw(--no-relink --round 20ms --budget 1ms --json));
is("$joined->{label}, $joined->{rounds} round", '2 queries in turn, 1 round', 'bisect runs the queries in turn');
ok((grep { $_->{kind} eq 'together' } @{ $joined->{warnings} }), '... and says so');

# The metric is exact: a query holds as much memory as the setting says.
my $sized = pgdyno_json('compare', $stock, $stock, qw(--set-a default_statistics_target=10 --set-b default_statistics_target=40),
	(map { ('-c', "SELECT length(repeat('x', $_ * 1000000 * current_setting('default_statistics_target')::int)) > 0") } 1, 2),
	qw(--metric peak_memory_bytes --round 1ms --json));
my $mean = $sized->{geometric_means}[0];
cmp_ok(abs($sized->{cells}[0]{difference} / 30e6 - 1), '<', 0.02, 'peak memory grows by what was allocated');
for my $field (qw(speed_ratio low high))
{
	cmp_ok(abs(exp(sum0(map { log $_->{$field} } @{ $sized->{cells} }) / 2) / $mean->{$field} - 1), '<', 1e-6, "the geometric mean's $field");
}
is($mean->{verdict}, 'slower', '... and its verdict');
reports_ok('queries');

# The INSERT would fail if it ran, and the query if the SET did not.
spew('plan.sql', "SET search_path TO public, other;\n/* first */ INSERT INTO once VALUES (1);\n(SELECT * FROM once);\n");
spew('once.sql', 'CREATE SCHEMA other; CREATE TABLE other.once (n int CHECK (false));');
my $planned = pgdyno_json('run', $stock, qw(--setup once.sql --script plan.sql --plan-only), @once)->{cells}[0]{metrics};
ok($planned->{planning_ms} > 0 && $planned->{write_transactions} == 0, 'queries are planned, and other statements are run');

# The options in the warning make the defaults equal.
my $other = temp_dir() . '/other';
must_run(qw(cp -a), $stock, $other);
spew("$other/share/postgresql.conf.sample", slurp("$stock/share/postgresql.conf.sample") . "work_mem = 8MB\n");
spew("$other/bin/initdb", qq{#!/bin/sh\nexec "\$0.real" --no-data-checksums "\$@"\n}, oct 755) if rename "$other/bin/initdb", "$other/bin/initdb.real";

sub defaults_warning
{
	my @args = @_;
	return join q{}, map { $_->{text} } grep { $_->{kind} eq 'defaults' } @{ pgdyno_json('compare', $stock, $other, '-c', 'SELECT 1', @once, @args)->{warnings} };
}
my ($remedy) = defaults_warning() =~ /give compare: (.*)/;
is($remedy, '--initdb-arg-b=--data-checksums --set-b=work_mem=4MB', 'the warning on defaults gives options');
is(defaults_warning(split q{ }, $remedy), q{}, '... with which it goes away');

is(pgdyno('run', $stock, qw(--initdb-arg --encoding --initdb-arg LATIN1 -c),
		"SELECT 1 / (octet_length('\xc3\xa9') = 1)::int", @once)->{status}, 0, 'a script is converted to the encoding of --initdb-arg');
fails_like([ 'run', $stock, qw(--initdb-arg=--locale-provider=icu --initdb-arg=--icu-locale=en -c), 'SELECT 1', @once ],
	1, qr/--with-icu/, 'ICU in a build without it');

spew('keyless.sql', 'CREATE TABLE k AS SELECT 1 AS n;');
for (
	[ recovery => 'SELECT 1', 2, qr/writes nothing/ ],
	[ recovery => 'UPDATE k SET n = 2; CHECKPOINT;', 2, qr/causes a checkpoint/ ],
	[ decoding => 'UPDATE k SET n = 2', 1, qr/give this one a primary key/ ],
	[ apply => 'CREATE TABLE fresh AS SELECT 1', 1, qr/"public.fresh" does not exist.*change the schema/s ],
	[ apply => 'ALTER TABLE k ADD m int; INSERT INTO k VALUES (1, 2);', 1, qr/apply failed.*column: "m".*change the schema/s ])
{
	fails_like([ 'run', $stock, qw(--setup keyless.sql --transactions 1 --measure), $_->[0], '-c', $_->[1], @once ], @{$_}[ 2, 3 ], "$_->[0] of $_->[1]");
}

# A commit returns only once the standby has it.
spew('in-sync.sql', <<'END');
INSERT INTO k VALUES (1);
SELECT 1 / count(*) FROM pg_stat_replication WHERE sync_state = 'sync';
END
is(pgdyno('run', $stock, qw(--setup keyless.sql --script in-sync.sql --standby sync), @once)->{status}, 0, 'a synchronous standby');
fails_like([ 'run', $stock, qw(--standby async -c), 'SELECT pg_terminate_backend(pid) FROM pg_stat_replication', @once ],
	1, qr/standby has stopped streaming/, 'a standby that is lost');

done_testing();
