# --metric instructions, on real servers under callgrind.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoReport;
use DynoTest;
use Test::More;

new_home();
my $dir = temp_dir();
my $stock = build_prefix('stock');
my @counted = qw(--metric instructions --json);

sub script { my ($sql) = @_; return ('--script', spew("$dir/query.sql", $sql)) }
sub sentences { return must_pgdyno('report') =~ s/\s+/ /gr }

# It adds 220 instructions to each lookup, renames one function, and keeps the
# compiler from inlining another.
my $patch = make_patch(
	'src/backend/access/nbtree/nbtsearch.c' => sub { add_instructions('_bt_first', 220) && s/\b_bt_readpage\b/renamed_readpage/g },
	'src/backend/executor/execMain.c' => sub { s/^static void (InitPlan\()/static pg_noinline void $1/m });
my $planted = build_prefix('stock', '--patch', $patch);

my $result = pgdyno_json('compare', $stock, $planted, qw(-w select-only), @counted);
my $cell = $result->{cells}[0];
my $top = $cell->{counts}{functions}[0];
is_deeply([ $cell->{verdict}, $cell->{counts}{counter}, $result->{margin}, $top->{name} ], [ 'slower', 'callgrind', 0.1, '_bt_first' ],
	'0.2% more instructions are found, in the right function');
my $line = $top->{lines}[0];
is("$line->{file} @{[ $line->{b} - $line->{a} ]}", 'src/backend/access/nbtree/nbtsearch.c 220', '... with the exact difference of a line');
like((split /\n/, slurp("$planted/../source/$line->{file}"))[ $line->{line} - 1 ], qr/\.rept 220/, '... which is the planted one');
my %moves = map { $_->{to} => $_->{from} } @{ $cell->{counts}{moves} };
is_deeply([ @moves{qw(renamed_readpage InitPlan)} ], [qw(_bt_readpage standard_ExecutorStart)], 'renaming and inlining are moves');
cmp_ok($cell->{sides}[0]{metrics}{$_}, '>', 0, "$_ is counted too")
  for qw(system_calls_per_transaction allocated_bytes_per_transaction buffer_requests);
is($cell->{sides}[0]{metrics}{wal_bytes}, 0, '... and a lookup writes no WAL');
is("@{ $result->{time_command} }", "pgdyno compare $stock $planted -w select-only", 'the result has the command that times the work');
has_fields($cell->{counts}, 'counter transactions a b repeats cached functions moves unsteady', 'the counts');
has_fields($top, 'name a b difference moved lines', 'a function');
has_fields($line, 'file line text a b only_a', 'a line');
has_fields($cell->{counts}{moves}[0], 'from to instructions', 'a move');
like(sentences(), $_, "the report has $_") for qr/^B executes more instructions than A/, qr/A count is not a time/, qr/They leave out the kernel/;
reports_ok('counts');

$cell = pgdyno_json('compare', $stock, $stock, qw(-w select-only --set-b geqo=off), @counted)->{cells}[0];
is($cell->{verdict}, 'same', 'a setting that the work does not use changes nothing');
is_deeply([ map { 0 + $_ } @{ $cell->{counts}{cached} } ], [ 1, 0 ], '... and the base is not counted again');
is(scalar(grep { $_->{side} == 1 && $_->{details}{cached} } @{ exported()->{pgdyno_result}{cells}[0]{samples} }),
	must_run('nproc') > 1 ? 1 : 0, "... which frees a CPU for B's second repeat");

$cell = pgdyno_json('compare', $stock, $stock, script('SELECT count(*) FROM generate_series(1, 100000);'),
	qw(--set-b debug_parallel_query=on), @counted)->{cells}[0];
cmp_ok($cell->{counts}{b}, '>', $cell->{counts}{a}, 'work that moves to a parallel worker is still counted');

spew("$dir/job/job.sql", "VACUUM t;\nCHECKPOINT;\n");
spew("$dir/job/setup.sql", "CREATE TABLE t AS SELECT generate_series(1, 20000) AS n;\n");
spew("$dir/job/before.sql", "DELETE FROM t WHERE n % 2 = 0;\n");
spew("$dir/job/workload.ini", "[workload]\nformat = 1\nsetup = setup.sql\nbefore = before.sql\njob = job.sql\n");
pgdyno_json('compare', $stock, $stock, '-w', "$dir/job", qw(--budget 1ms), @counted);
my $functions = exported()->{pgdyno_result}{cells}[0]{samples}[0]{details}{functions};
ok($functions->{$_}, "a job's count includes $_") for qw(heap_page_prune_and_freeze CheckPointBuffers);

# The division fails unless the set-up's VACUUM has marked the pages all-visible.
spew("$dir/job/setup.sql", "CREATE TABLE t AS SELECT generate_series(1, 2000) AS n;\nALTER TABLE t SET (parallel_workers = 1);\nVACUUM t;\n");
spew("$dir/job/before.sql", "SELECT 1 / relallvisible FROM pg_class WHERE relname = 't';\n");
spew("$dir/job/job.sql", "CREATE INDEX ON t (n);\n");
is(pgdyno('compare', $stock, $stock, '-w', "$dir/job", qw(--set synchronous_commit=off --budget 1ms), @counted)->{status},
	0, 'the data does not depend on when the WAL writer wakes up');
$functions = exported()->{pgdyno_result}{cells}[0]{samples}[0]{details}{functions};
is_deeply([ grep { $functions->{$_} } qw(_bt_parallel_build_main WaitForParallelWorkersToAttach) ],
	['_bt_parallel_build_main'], 'a parallel worker is counted, and the spinning until it starts is not');

$result = pgdyno_json('compare', $stock, $stock, script('SELECT count(*) FROM generate_series(1, 50000 + (random() * 50000)::int);'),
	qw(--set-b geqo=off --budget 15s), @counted);
isnt($result->{cells}[0]{verdict}, 'same', 'work that does not repeat is not called the same');
ok((grep { $_->{kind} eq 'unsteady' } @{ $result->{warnings} }), '... and gets a warning');

SKIP:
{
	local $ENV{PGDYNO_COUNTER} = 'task-clock';
	my $job = pgdyno('compare', $stock, $stock, qw(--set-b commit_siblings=500 --budget 1ms), @counted,
		script("SELECT count(*) FROM generate_series(1, 1000 * current_setting('commit_siblings')::int);"));
	skip 'this user may not open perf events', 2 if $job->{err} =~ /cannot count with task-clock/;
	my $counts = pgdyno_json(qw(report --format json))->{cells}[0]{counts};
	is_deeply([ @$counts{qw(counter functions)} ], [ 'task-clock', [] ], 'a perf event gives totals alone') or diag $job->{err};
	cmp_ok($counts->{a}, '>', 0, "... and counts the server's processes");
}

fails_like([ qw(compare stock stock -w select-only --clients 2), @counted ], 2, qr/one client.*--clients 1/s, 'two clients');
fails_like([ qw(compare stock stock -w select-only --steady), @counted ], 2, qr/cannot be used when instructions are counted/, '--steady');
{
	local $ENV{PGDYNO_COUNTER} = 'callgrind';
	local $ENV{PATH} = $dir;
	fails_like([ qw(compare stock stock -w select-only), @counted ], 2, qr/cannot count with callgrind/, 'no valgrind');
}

$result = pgdyno_json('compare', $stock, $stock, qw(-w simple-update --metric WAL_bytes --set-b full_page_writes=off --round 20ms --json));
is_deeply([ @$result{qw(metric metric_per)}, $result->{cells}[0]{verdict} ], [qw(wal_bytes transactions faster)], 'compare judges other metrics too');
like(sentences(), qr/^B has lower wal_bytes per transaction than A/, '... and does not call them speed');

done_testing();
