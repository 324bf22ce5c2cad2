# Every shipped replay at a tiny size; sizing, resuming and per-second rows.
use strict;
use warnings FATAL => 'all';

use DynoReport;
use DynoTest;
use List::Util qw(min sum0);
use Test::More;

my $home = new_home();
my $dir = temp_dir();

sub store { return must_run('sqlite3', '-cmd', '.timeout 10000', "$home/results.db", $_[0]) }

# Returns the cells by label, and the findings by name.
sub replay
{
	my ($name, @values) = @_;
	my $result = pgdyno_json('replay', $name, qw(--size quick --json),
		map { ('-D', $_) } 'rounds=1', @values);
	like(must_pgdyno('report'), qr/\A$name: .*^- /ms, "$name: a report with findings");
	is_deeply([ grep { !/^[A-Z\d][^:]*\.$/ } map { $_->{text} } @{ $result->{findings} } ], [], '... in whole sentences');
	note must_pgdyno('report');
	return (
		{ map { $_->{label} => { %$_, %{ $_->{metrics} } } } @{ $result->{cells} } },
		{ map { $_->{name} => $_ } @{ $result->{findings} } });
}

my @names = map { /^(\S+)/ } split /\n/, must_pgdyno('replay');
is("@names", 'bulk-load copy-ring hot-update read-scaling seq-scan shared-buffers write-scaling', 'the list');
like(must_pgdyno(qw(replay all --size quick --dry-run)),
	qr/\A(\S+ \(quick\): \d+ cells, about .* of disk.*\n?){7}\z/, '--dry-run says what each needs');
like(pgdyno('replay', $_, qw(--size published --dry-run))->{out}, qr/^$_ \(published\)/, "$_ as published")
  for @names;
fails_like([qw(replay seq-scan -D scale=2000000000)], 2, qr/needs .* of free disk/, 'too large for the disk');
fails_like([qw(replay shared-buffers -D scale=2000000000)], 2, qr/needs .* of memory/, '... or for memory');
fails_like([qw(replay seq-scan -D scale=many)], 2, qr/cannot work out/, 'a size that is no number');
fails_like([qw(replay copy-ring --clients 2)], 2, qr/no variable "clients".*\n.*rows rounds/, 'a value that it lacks');
like(must_pgdyno(qw(replay all --size quick --dry-run --clients 3)), qr/^read-scaling \(quick\): [67] cells.*^seq-scan/ms, '... which "all" gives to the others');
has_fields(pgdyno_json(qw(replay copy-ring --dry-run --json)), 'format id name size seconds disk_bytes memory_bytes', 'a dry run');
is_deeply(pgdyno_json(qw(replay --json))->{replays}, \@names, 'the list as JSON');
ok((grep { $_ eq 'select-only' } @{ pgdyno_json(qw(list --workloads --json))->{workloads} }), '... and that of workloads');
ok(!-e "$home/results.db", 'none of these measured');

my ($cell, $found) = replay('hot-update', 'transactions=300');
is($cell->{'default: neither'}{transactions}, 4 * 300, 'a round of counted transactions');
is($cell->{"$_: neither"}{hot_share}, 0, "$_: no HOT updates") for qw(default tuned);
cmp_ok($cell->{'default: HOT and pruning'}{hot_share}, '>', 0.5, '... against most');
cmp_ok($cell->{'default: neither'}{table_growth}, '>', $cell->{'default: pruning only'}{table_growth},
	'tables grow more without pruning');

($cell) = replay(qw(shared-buffers scale=2 transactions=200));
cmp_ok($cell->{'1/16 of the data'}{hit_rate}, '<', $cell->{'twice the data'}{hit_rate}, 'the hit rate');
cmp_ok($cell->{'1/16 of the data'}{evictions_per_transaction}, '>', 0.5, 'small buffers evict');
is($cell->{'twice the data'}{evictions}, 0, '... and large ones do not');

($cell) = replay(qw(bulk-load rows=20001 clients=3));
is_deeply([ map { $_->{rows} // () } values %$cell ], [ (20001) x 4 ], 'loaders share the rows');
cmp_ok($cell->{'own tables logged'}{wal_bytes_per_row}, '>', 80, 'a logged load writes WAL');

# Images of catalog pages, up to 200 kB, are shared by few rows here.
cmp_ok($cell->{$_}{wal_bytes_per_row}, '<', 20, "$_ does not") for 'own tables bypassed', 'one table unlogged';
cmp_ok($cell->{storage}{mb_per_second}, '>', 0, "the storage's rate");

($cell, $found) = replay(qw(seq-scan scale=2));
like($found->{limit}{outcome}, qr/^(cpu|storage|neither)$/, 'what limits a scan');
has_fields($found->{limit}, 'name kind text outcome share_of_cpu_rate share_of_storage_rate', 'a limit');
SKIP:
{
	my $cold = $cell->{'cold: stock ring'};
	skip 'reads from storage cannot be counted here', 2
	  if !defined $cold->{read_mb} || must_run(qw(stat -f -c %T), $home) eq 'tmpfs';
	cmp_ok($cold->{read_mb}, '>', 0.9 * $cold->{table_mb}, 'a cold scan reads the table from storage');

	# The kernel may drop its cache at any time.
	cmp_ok(min(map { $cell->{$_}{read_mb} } grep { /^warm/ } keys %$cell),
		'<', 0.5 * $cold->{table_mb}, '... and a warm one does not');
}

($cell, $found) = replay(qw(read-scaling scale=1 round=50ms pair_rounds=0), 'clients=1,120');
is($cell->{'stock, 120 clients'}{clients}, 120, 'max_connections is raised');
is(!!$cell->{'stock, 120 clients'}{oversubscribed}, must_run('nproc') < 120, 'too many clients are marked');
is($cell->{'lseek, 1 client'}{speed_up}, 1, 'speed-up is over one client');
cmp_ok($cell->{"$_, 120 clients"}{tps}, '>', 0, "the curve of $_") for qw(lseek memory);
is_deeply([ @{ $found->{'published 9.1'} }{qw(peak_from peak_to)} ], [ 24, 28 ], "9.1's peak");
is(int(100 * $found->{'published 9.2'}{speed_up}) . " at $found->{'published 9.2'}{clients}",
	'6325 at 64', "9.2's speed-up");
has_fields($found->{'published 9.2'}, 'clients speed_up efficiency peak_from peak_to fit', 'a curve');
has_fields($found->{'published 9.2'}{fit}, 'single contention coherency misfit within_cpus', '... and of its fit');
has_fields($cell->{'lseek, 120 clients'}, 'series instrument speed_up efficiency', "an instrument's cell");
ok(!$found->{'cost of no fast path'}{pair}, 'a contrast needs no pair');
reports_ok('scaling', 'Transactions per second', 'Speed-up');
like(run('prlimit', '--nofile=100', $PGDYNO, qw(replay read-scaling --size quick --clients 80))->{err},
	qr/80 clients need \d+ open files/, 'the limit on open files is checked');

($cell, $found) = replay(qw(write-scaling small=1 large=3 round=1s pair_round=50ms pair_rounds=2), 'clients=1,4');
my ($pair) = @{ pgdyno_json(qw(report --format json))->{pairs} };
my $contrast = $found->{'1 insert lock'};
is("$contrast->{pair}; $pair->{label}; $pair->{clients}; " . keys %$cell, '1 insert lock against fits; ' x 2 . '4; 10', 'a contrast has a pair, outside the table');
is_deeply([ map { [ @{ $_->{settings} }{qw(dyno.wal_insert_locks autovacuum)} ] } @{ $pair->{sides} } ], [ [ undef, 'off' ], [ 1, 'off' ] ], '... with the settings of its cells');
my @rates = split /\n/, store("SELECT metrics ->> 'tps' FROM sample WHERE cell = 10 AND result = (SELECT id FROM result ORDER BY number DESC) ORDER BY round, side");
cmp_ok(abs($contrast->{ratio} - sqrt($rates[1] / $rates[0] * $rates[3] / $rates[2])), '<', 1e-6, '... whose rounds give the ratio');
like($contrast->{text}, qr/not from the table, but from 2 rounds .* autovacuum=off/, '... as the finding says');
reports_ok('pairs');
cmp_ok($cell->{'too large, 4 clients'}{evictions}, '>', 0, 'large data does not fit');
ok(defined $cell->{'fits, 4 clients'}{$_}, $_) for qw(wal_insert_wait_us procarray_wait_us eviction_write_us);
cmp_ok($found->{stalls}{seconds}, '>=', 5, 'every second is kept');
my @headings = must_pgdyno(qw(report --format mail)) =~ /^server +(\w+)/mg;
is("@headings", 'clients clients', 'each part of a wide table has the column of clients');
has_fields($found->{stalls}, 'seconds stalled_seconds', 'a finding on stalls');

# The third transaction outlasts at least one whole second.
$cell = pgdyno_json(qw(run dyno --round 3s --budget 1ms --json),
	'--script', spew("$dir/stall.sql", "SELECT pg_sleep(CASE nextval('n') WHEN 3 THEN 2.1 ELSE 0.3 END);"),
	'--setup', spew("$dir/setup.sql", 'CREATE SEQUENCE n;'))->{cells}[0];
my @seconds = map { $_->{tps} } @{ $cell->{timelines}[0]{seconds} };
is(scalar @seconds, int $cell->{metrics}{seconds}, 'a row for each second');
ok(grep({ $_ == 0 } @seconds), '... an empty one too');
ok(scalar @{ $cell->{stalls} }, '... which is a stall');
has_fields($cell->{stalls}[0], 'round start seconds tps checkpoint vacuum top_lock top_lock_wait_time', 'a stall');
has_fields($cell->{timelines}[0], 'round events seconds', 'a timeline');
has_fields($cell->{timelines}[0]{seconds}[0], 'tps mean_ms max_ms lock_waits', 'a second');

my ($table) = slurp("$TOP/doc/results.md") =~ /^## Metrics(.*?)^## /ms;
my @documented = map { /`(\w+)`/g } $table =~ /^\| (`[^|]*)/mg;
my @counted = qw(instructions system_calls_per_transaction allocated_bytes_per_transaction);
my @with_options = qw(planning_ms connect_ms retried_transactions retries lag_ms late_transactions skipped_transactions
  standby_lag_bytes standby_cpu_seconds load_wal_bytes stray_seconds);
is_deeply([ sort @counted, @with_options, keys %{ $cell->{metrics} } ], [ sort @documented ], 'the manual has each metric');
spew("$dir/named/workload.ini", "[workload]\nformat = 1\nscripts = builtin:select-only\n[ratios]\nall = @{[ join '/', @documented ]} / tsp\n");
fails_like([ qw(run dyno -w), "$dir/named" ], 2, qr/no metric "tsp".*did you mean "tps"/s, '... and a ratio may use those alone');
page_ok('stall', 'Transactions per second', 'Latency');

my @slow = qw(replay shared-buffers --size quick -D scale=1 -D round=50ms -D rounds=2 --json);
my $before = store('SELECT count(*) FROM sample');
my $job = start($PGDYNO, @slow);
wait_until('it has samples', sub { store('SELECT count(*) FROM sample') >= $before + 2 });
$job->{harness}->signal('INT');
finish($job);
my $id = pgdyno_json(qw(report --format json))->{id};
my $kept = store("SELECT metrics FROM sample WHERE result = '$id' ORDER BY number");
my $resumed = pgdyno_json(@slow);
is("$resumed->{id} $resumed->{status}", "$id complete", 'the same command resumes');
is(sum0(map { $_->{rounds} } @{ $resumed->{cells} }), 10, '... takes the missing samples');
like(store("SELECT metrics FROM sample WHERE result = '$id' ORDER BY number"), qr/^\Q$kept/, '... and keeps the others');

store("UPDATE result SET status = 'interrupted' WHERE id = '$id'");
isnt(pgdyno_json(@slow, qw(--budget 1ms --set work_mem=5MB))->{id}, $id, 'other settings start afresh');

spew("$dir/included/workload.ini", "[workload]\nformat = 1\nsetup = setup.sql\nscripts = query.sql\n");
spew("$dir/included/replay.ini", "[replay]\nformat = 1\n[size fit]\nrounds = 1\nround = 10ms\n[cell only]\ngeqo = off\n");
spew("$dir/included/query.sql", 'SELECT 1;');
spew("$dir/included/setup.sql", "\\ir tables.sql\n");
my @ids;
for my $columns ('', '', 'n int')
{
	spew("$dir/included/tables.sql", "CREATE TABLE t ($columns);\n");
	push @ids, pgdyno_json(qw(replay --json), "$dir/included")->{id};
	store("UPDATE result SET status = 'interrupted' WHERE id = '$ids[-1]'");
}
is_deeply([ map { $_ eq $ids[0] ? 'resumed' : 'afresh' } @ids[ 1, 2 ] ], [qw(resumed afresh)], '... and so does an edit to a file that the set-up includes');

done_testing();
