# How rounds are run: the method, what is drawn for each, and the warnings.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Fcntl qw(:flock);
use JSON::PP qw(decode_json);
use List::Util qw(uniq);
use Test::More;

my $home = new_home();
my $dir = temp_dir();
my ($stock, $dyno) = map { build_prefix($_) } qw(stock dyno);
my @one_round = qw(--round 50ms --budget 1ms --json);

sub script { return ('--script', spew("$dir/work.sql", $_[0])) }
sub warnings { return { map { @$_{qw(kind text)} } @{ $_[0]{warnings} } } }

# A column of the latest result's samples, in the order of rounds and sides
sub stored
{
	my ($column, $key) = @_;
	return map { decode_json($_)->{$key} } split /\n/, must_run('sqlite3', "$home/results.db",
		"SELECT $column FROM sample WHERE result = (SELECT id FROM result"
		  . ' ORDER BY number DESC LIMIT 1) ORDER BY round, side');
}

spew("$dir/maps/nothing.sql", 'SELECT 1');
spew("$dir/maps/setup.sql", 'CREATE TABLE symbols (line text);');
spew("$dir/maps/before.sql", q{COPY symbols FROM PROGRAM 'nm -P -t d /proc/$PPID/exe';});

# Code from an object and from an archive, and two kinds of data
my @symbols = qw(numeric_add hash_bytes fmgr_builtins DateStyle);
spew("$dir/maps/workload.ini", <<'END' . join '', map { "\L$_\E = SELECT split_part(line, ' ', 3)::int FROM symbols WHERE line ~ '^$_ '\n" } @symbols);
[workload]
format = 1
scripts = nothing.sql
setup = setup.sql
before = before.sql
[metrics]
program = SELECT hashtext(md5(pg_read_binary_file('/proc/self/exe')))
libc = SELECT hashtext(substring(pg_read_file('/proc/self/maps') FROM '\n([^-]+)-[^\n]*/libc[.-]'))
END
my $result = pgdyno_json('compare', $stock, $dyno, '-w', "$dir/maps", qw(--round 50ms --margin 99 --json));
my $rounds = $result->{cells}[0]{rounds};
my @layouts = stored('details', 'layout');
is(scalar uniq(@layouts), $rounds, 'each round has a layout of its own');
is($layouts[0], $layouts[1], '... which serves both sides');
is(scalar uniq(stored('metrics', 'program')), 2 * $rounds, '... and makes another program');
ok(!warnings($result)->{layout}, '... so there is no warning of layout');
for my $symbol (@symbols)
{
	# The padding of one side may end a whole 128 kB later.
	my @places = map { $_ % 2**17 } stored('metrics', lc $symbol);
	is_deeply([ grep { $places[ 2 * $_ ] != $places[ 2 * $_ + 1 ] } 0 .. $rounds - 1 ], [], "$symbol has one place on both sides");
	cmp_ok(scalar uniq(@places), '>', 2, '... and others in other rounds');
}

{
	my $programs = temp_dir();
	local $ENV{PATH} = "$programs:$ENV{PATH}";
	spew("$programs/ld.lld", "#!/bin/sh\necho failed >>'$programs/log'\nexit 1\n", oct 755);
	$result = pgdyno_json('compare', $stock, $dyno, '-w', "$dir/maps", qw(--round 10ms --margin 99 --json));
	is(scalar uniq(stored('metrics', 'program')), 2 * $result->{cells}[0]{rounds}, 'if a faster linker fails, the builds use their own');
	is(slurp("$programs/log"), "failed\n" x 2, '... and it is not tried again');
}

my ($cpu) = slurp('/proc/self/status') =~ /^Cpus_allowed_list:.*?(\d+)$/m;
$result = decode_json(must_run('taskset', '-c', $cpu, $PGDYNO, 'compare', $stock, $stock,
		'-w', "$dir/maps", qw(--clients 2 --round 50ms --margin 99 --json)));
is_deeply([ uniq map { @$_ } stored('details', 'cpus') ], [ warnings($result)->{unpinned} ? () : $cpu ], 'pinning stays in our cpuset');
ok(warnings($result)->{$_}, "a warning: $_") for qw(clients identical);
SKIP:
{
	skip 'addresses cannot be chosen here', 2 if run(qw(setarch -R true))->{status} != 0;
	my @places = stored('metrics', 'libc');
	is($places[0], $places[1], 'the sides have the same addresses');
	cmp_ok(scalar uniq(@places), '>', 2, '... and other ones in other rounds');
}

$result = pgdyno_json('compare', build_prefix('dyno:15'), $dyno, qw(-w select-only --pin none --no-relink), @one_round);
is_deeply([ stored('details', 'cpus') ], [ [], [] ], '--pin none');
ok(warnings($result)->{layout}, '--no-relink warns of layout');
like(warnings($result)->{defaults}, qr/data_checksums \('off', 'on'\)/, 'defaults that differ');
ok(!warnings($result)->{results}, 'both sides get the same random numbers');

# Beside a mere sleep, even idle background processes would force whole runs.
$result = pgdyno_json('compare', $stock, $stock,
	script('SELECT pg_sleep(0.03), count(*) FROM generate_series(1, 200000); SHOW work_mem;'),
	qw(--set-b work_mem=5MB), @one_round);
like($result->{cells}[0]{reason}, qr/after every transaction/, 'slow statements alternate');
ok(warnings($result)->{results}, 'rows that differ are noticed');
is(scalar uniq(stored('metrics', 'transactions')), 1, '... each side as often');

$result = pgdyno_json('compare', $stock, $dyno, script('TABLE t;'), qw(--method whole --no-relink),
	'--setup', spew("$dir/setup.sql", 'CREATE TABLE t AS SELECT random();'), @one_round);
ok(!warnings($result)->{results}, "a set-up's random data is the same for both");

$result = pgdyno_json('compare', $stock, $stock, qw(-w simple-update --method whole),
	'--clients', '1,2', '--sweep', 'work_mem=1MB,2MB', @one_round);
is_deeply([ map { "$_->{clients} $_->{sides}[1]{settings}{work_mem} $_->{method}" } @{ $result->{cells} } ],
	[ '1 1MB whole', '2 1MB whole', '1 2MB whole', '2 2MB whole' ], 'a sweep, in whole runs');
ok($result->{cells}[0]{foreground_only}, 'short rounds of writes are foreground only');
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/No round included a complete checkpoint or vacuum/, '... and say so');

my @steady = ('compare', $stock, $stock,
	script("INSERT INTO t SELECT repeat('x', 1000) FROM generate_series(1, 1000);"),
	'--setup', spew("$dir/setup.sql", 'CREATE TABLE t (x text);'),
	qw(--steady --set min_wal_size=32MB --set autovacuum=off), @one_round);
my $cell = pgdyno_json(@steady, qw(--set checkpoint_completion_target=0.5))->{cells}[0];
cmp_ok($cell->{checkpoints}, '>=', 2, '--steady spans two checkpoints');
ok($cell->{method} eq 'whole' && !$cell->{foreground_only}, '... in whole runs, if they are to be spread out');

$cell = pgdyno_json(@steady, qw(--set-b wal_compression=on))->{cells}[0];
is("$cell->{method} @{[ stored('metrics', 'checkpoints') ]}", 'slices 2 2', '... or else in slices, with as many on each side');
cmp_ok($_->{stray_seconds}, '<', $_->{background_seconds} / 2, '... each in its own slices') for map { $_->{metrics} } @{ $cell->{sides} };
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/checkpoints ran at full speed/, '... and the report tells what that leaves out');

spew("$dir/loaded/workload.ini", <<'END');
[workload]
format = 1
scripts = builtin:select-only
[metrics]
unvacuumed = SELECT sum(n_ins_since_vacuum + n_mod_since_analyze)::int FROM pg_stat_user_tables
END
$cell = pgdyno_json('run', $stock, '-w', "$dir/loaded", qw(--set autovacuum_naptime=1h), @one_round)->{cells}[0];
is($cell->{metrics}{unvacuumed}, 0, "loading pgbench's tables leaves no work for autovacuum");

pgdyno_json('compare', $stock, $stock, script('SELECT 1;'), qw(--budget 1ms --json));
cmp_ok(store_query(q{SELECT description ->> 'ordinary_seconds' FROM cell ORDER BY rowid DESC LIMIT 1}), '>', 0, 'quick reads get short rounds');

$cell = pgdyno_json('compare', $stock, $stock, qw(-w select-only --driver pgbench), @one_round)->{cells}[0];
is("$cell->{driver} $cell->{method}", 'pgbench whole', '--driver pgbench');
cmp_ok($cell->{sides}[1]{metrics}{transactions}, '>', 0, '... counts transactions');

$cell = pgdyno_json('run', $dyno, qw(-w simple-update --clients 8 --set synchronous_commit=on), @one_round)->{cells}[0];
my ($counters) = stored('details', 'counters');
my ($insertions) = grep { $_->{event} eq 'insertion' } @{ $counters->{wal_insert} };
cmp_ok($insertions->{count}, '>=', 3 * $cell->{metrics}{transactions}, 'run stores the counters');
like(must_pgdyno('report'), qr/^\s*WALWrite /m, '... and prints the top waits');

open(my $turn, '<', $ENV{PGDYNO_LOCK} // '/tmp/pgdyno-measuring.lock') or die $!;
flock($turn, LOCK_EX) or die $!;
my $job = start($PGDYNO, 'run', $stock, qw(-w select-only), @one_round);
wait_until('it waits', sub { $job->{err} =~ /waiting for another pgdyno/ });
is_deeply([ servers_in($home) ], [], 'a command waits for its turn');
flock($turn, LOCK_UN);
is(finish($job)->{status}, 0, '... and then measures');

done_testing();
