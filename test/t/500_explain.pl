# --explain: causes that show in counts and plans, and the flame graph.
use strict;
use warnings FATAL => 'all';

use DynoBrowser;
use DynoReport;
use DynoTest;
use List::Util qw(sum0);
use Test::More;

new_home();
my $dir = temp_dir();
my $dyno = build_prefix('dyno');
my $has_perf = run(qw(perf record -o), "$dir/perf.data", qw(--no-buildid-cache -e cpu-clock true))->{status} == 0;
my @brief = qw(--explain --round 100ms --budget 1ms --json);

sub why
{
	my $cell = pgdyno_json('compare', $dyno, $dyno, @brief, @_)->{cells}[0];
	return { %{ $cell->{explanation} }, verdict_rounds => $cell->{rounds} };
}

sub script { return ('--script', spew(temp_dir() . '/work.sql', $_[0])) }

my $why = why(script("\\set n random(1, 9999)\nSELECT * FROM t WHERE n = :n;"), qw(--set-b enable_indexscan=off --set-b enable_bitmapscan=off),
	'--setup', spew("$dir/setup.sql", 'CREATE TABLE t AS SELECT generate_series(1, 20000) AS n; CREATE INDEX ON t (n); VACUUM ANALYZE t;'));
like($why->{summary}[0], qr/different plan for "SELECT \* FROM t WHERE n = \?;?"\. Only B's plan has Seq Scan on t/, 'a changed plan comes first');
has_fields($why, 'summary notes rounds differences', 'an explanation');
has_fields($why->{differences}[0], 'kind name label text contrary doubtful diff only_a only_b', 'a plan');
like(must_pgdyno('report'), qr/^ +- +Index Only Scan.*^ +\+ +Seq Scan/ms, '... as a diff');
ok((grep { $_->{name} eq 'rows_read' && $_->{b} > 19000 } @{ $why->{differences} }), '... and the rows that it reads');
is(store_query('SELECT count(*) FROM sample'), 2 * $why->{verdict_rounds}, 'the explaining rounds do not count');
is(scalar(grep { /,explain,/ } split /\n/, must_pgdyno(qw(report --format csv))), 2 * $why->{rounds}, '... and are marked in the CSV');
reports_ok('explained');

SKIP:
{
	skip 'perf is not permitted here', 11 unless $has_perf;
	has_fields($why, 'event', 'a profile');
	has_fields((grep { $_->{kind} eq 'function' } @{ $why->{differences} })[0], 'name unit a b difference low high callees', 'a function');
	my $folded = must_pgdyno(qw(report --format folded));
	is_deeply([ grep { !/^[^;]+;[AB];.+ \d+$/ } split /\n/, $folded ], [], 'folded stacks');
	like($folded, qr/;B;.*PostgresMain;.*ExecSeqScan/, '... have call graphs');
	unlike($folded, qr/;A;.*ExecSeqScan|PQconsumeInput/, "... of each side's own server alone");

	my $frame = sub { qq{all(".frames button").find(frame => frame.title.startsWith("$_[0]"))} };
	my $share = $frame->('ExecSeqScan') . '.style.width';
	in_browser(sub {
		isnt(js($share), '100%', 'a flame graph');
		like(js($frame->('ExecSeqScan') . '.style.background'), qr/230, 126, 0/, '... colours what has grown');
		click($frame->('ExecSeqScan'));
		is(js($share), '100%', '... zooms');
		type_into('all(".flame input")[0]', 'execseqscan');
		like(js('all(".frames .found").map(frame => frame.title).join()'), qr/^ExecSeqScan/, '... and finds');
		is_deeply([ complaints() ], [], '... with no errors');
	});
	has_fields(pgdyno_json('run', $dyno, qw(-w select-only), @brief)->{cells}[0]{explanation}{functions}[0], 'name seconds share', "one server's function");
}

$why = why(qw(-w copy-ring -D rows=50000 --set shared_buffers=256MB --set-b dyno.ring_bulkwrite=256kB));
my ($flushes) = grep { $_->{name} eq 'forced_wal_flushes' } @{ $why->{differences} };
ok($flushes->{a} == 0 && $flushes->{b} > 5, 'a small ring forces WAL flushes') or diag explain $why;
has_fields($flushes, 'kind name label text contrary doubtful unit a b difference low high', 'a counter');

$why = why(qw(-w tpcb-like -D scale=1 --set-b dyno.hot_updates=off));
my %by_name = map { $_->{name} => $_ } @{ $why->{differences} };
cmp_ok(abs($by_name{non_hot_updates}{b} - 3), '<', 0.1, 'without HOT, all three updates add index entries');
like($by_name{non_hot_updates}{text}, qr/non-HOT.*index buffer.*WAL/, '... which takes index and WAL work');

# One run in fifty may find something, so this asks only that no cause is made up.
$why = why(qw(-w select-only));
is_deeply([ grep { $_->{kind} eq 'plan' || $_->{unit} ne 'seconds' && $_->{name} ne 'context_switches' } @{ $why->{differences} } ],
	[], 'one build has the plans and counts of itself');
ok($why->{counts} || grep({ $_->{kind} eq 'function' } @{ $why->{differences} }), '... and instructions are counted if the profile names no function');
is_deeply([ map { sprintf '%.6f', sum0(values %{ $_->{shares} }) } @{ $why->{sampled} } ], [ ('1.000000') x 2 ], "each side's time is sampled, and adds up");
has_fields($why->{bottlenecks}[1], 'cause share text', 'a bottleneck');

$why = pgdyno_json('run', $dyno, @brief, script('SELECT pg_sleep(0.2);'))->{cells}[0]{explanation};
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/The bottleneck is the wait event Timeout:PgSleep.*shares are sampled.*Where the time goes/, 'an explanation opens with the bottleneck');
cmp_ok($why->{sampled}[0]{session_seconds}, '<=', $why->{sampled}[0]{seconds} * 1.001, "... and pgdyno's own sessions are not in it");

{
	my $bin = temp_dir();
	spew("$bin/perf", "#!/bin/sh\necho 'Access to performance monitoring is limited.' >&2\nexit 255\n", 0755);
	local $ENV{PATH} = "$bin:$ENV{PATH}";
	$why = pgdyno_json('run', $dyno, qw(-w select-only), @brief)->{cells}[0]{explanation};
	like("@{ $why->{notes} }", qr/no profile: .*is limited.*perf_event_paranoid/, 'a perf that is refused');
	like((values %{ $why->{plans} })[0], qr/^Index Scan/, '... still leaves the plans');
	fails_like([qw(report --format folded)], 2, qr/no profile/, '... and no stacks');
}

SKIP:
{
	my $theirs = temp_dir();
	give_to_ordinary_user($theirs);
	my @as_them = as_ordinary_user('env', '-C', $theirs, "HOME=$theirs", "PGDYNO_HOME=$theirs/home", "PGDYNO_DATADIR=$dir");
	skip 'perf is not permitted to an ordinary user here', 2
	  if run(@as_them, qw(perf record --no-buildid-cache -e cpu-clock true))->{status} != 0;

	# With no locked memory of its own, any machine is like one of many CPUs.
	must_run('cp', '-a', $dyno, "$dir/build");
	my $said = must_run(@as_them, qw(prlimit --memlock=0), spew("$dir/pgdyno", slurp($PGDYNO), 0755),
		'compare', "$dir/build", "$dir/build", @brief, script('SELECT count(*) FROM generate_series(1, 1000);'));
	unlike($said, qr/no profile/, 'an ordinary user can profile two servers at once');
	like(run(@as_them, "$dir/pgdyno", qw(report --format folded))->{out}, qr/;A;.*PostgresMain;.*;B;.*PostgresMain;/s, '... with call graphs');
}

done_testing();
