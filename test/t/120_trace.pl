# pgdyno trace: what it records, its file, and the settings it puts back.
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoReport;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

my $home = new_home();
my $prefix = build_prefix('dyno');
my $c = create_cluster('traced', $prefix, 'dyno.trace_buffer=64kB');
install_locker($c, $prefix);
sql($c, 'CREATE TABLE t AS SELECT 1 AS n',
	q{CREATE FUNCTION to_json(bigint[]) RETURNS json LANGUAGE plpgsql AS $$BEGIN RAISE 'pgdyno ran a function of a user'; END$$},
	"ALTER SYSTEM SET dyno.trace_locks = 'WALWrite'",
	'SELECT pg_reload_conf()');
my $auto_conf = "$home/clusters/$c/data/postgresql.auto.conf";
my $conf_before = slurp($auto_conf);
my @all = my ($watcher, $holder, $waiter) = map { session($c) } 1 .. 3;

sub start_trace
{
	my $job = start($PGDYNO, qw(trace --seconds 300), @_);
	wait_until('it is recording', sub { $job->{err} =~ /recording for/ });
	wait_until('all trace', sub { !grep { ask($_, 'SHOW dyno.trace;') ne 'on' } @all });
	return $job;
}

sub end_trace
{
	my ($job) = @_;
	$job->{harness}->signal('INT');
	return finish($job)->{out};
}

my $file = temp_dir() . '/a trace.json.gz';
my $job = start_trace($c, qw(--query-ids --json --locks BufferContentLock -o), $file);
fails_like([ 'trace', $c ], 1, qr/another pgdyno is tracing/, 'two at once');
my $cue = hold($holder, "hold_page('t', 0, CUE)");
$waiter->{in} .= "SELECT n FROM t;\n";
await_wait($watcher, $waiter, 'BufferContent');
release($cue);
ask($_, '') for @all;
my $result = decode_json(end_trace($job));

is(slurp($auto_conf), $conf_before, 'after Ctrl-C the settings are as they were');
is(sql($c, 'SHOW dyno.trace', 'SHOW compute_query_id'), "off\nauto", '... and in effect');
is("$result->{waits} $result->{lost} $result->{locks}[0]{lock}", '1 0 BufferContent',
	'the wait is recorded');
is($result->{pages}[0]{relation}, 't', '... with its relation');
is("@{ $result->{relations}[0] }{qw(relation kind waits share)}", 't table 1 1', '... which has all the waits for pages');
isnt($result->{pairs}[0]{query_id}, $result->{pairs}[0]{waker_query_id},
	'... and the queries on both sides');

like(must_pgdyno('report'), qr/^Only waits for these locks were recorded: BufferContentLock\..*^t +main +0 /ms, 'the report names the filter and the page');
reports_ok('trace');

my $trace = decode_json(must_run('gzip', '-dc', $file));
my %event = map { ("$_->{ph} $_->{name}" => $_) } @{ $trace->{traceEvents} };
my ($wait, $from, $to) = map { $event{"$_ BufferContent"} } qw(X s f);
is($trace->{pgdyno}{format}, 1, 'the file has a format');
is("$wait->{pid} $from->{pid} $to->{pid} $to->{id}",
	"$waiter->{pid} $holder->{pid} $waiter->{pid} $from->{id}",
	'an arrow runs from the waker to the waiter');
ok($from->{ts} == $event{'X wake'}{ts} && $to->{ts} >= $wait->{ts}
	  && $to->{ts} <= $wait->{ts} + $wait->{dur}, '... and each end lies on a slice');

$job = start_trace($c, qw(--holds --locks), 'XidGen,ProcArray', '--json');
ask($holder, 'SELECT pg_current_xact_id();' x 7 . "SELECT take('XidGen', 0, 'shared');");
my @sites = @{ decode_json(end_trace($job))->{holds} };
my ($site) = grep { ($_->{function} // '') eq 'GetNewTransactionId' } @sites;
is("@$site{qw(lock mode holds)}", 'XidGen exclusive 7', '--holds counts the holds of each call site');
my ($line) = $site->{line} =~ /^varsup\.c:(\d+)$/;
like((split /\n/, slurp("$prefix/../source/src/backend/access/transam/varsup.c"))[ $line - 1 ], qr/LWLockAcquire\(XidGenLock/, '... and gives its line');
is_deeply([ grep { ($_->{function} // '') eq 'BackendPidGetProc' } @sites ], [], "... and leaves out the trace's own");
is(join(' ', map { "$_->{lock} $_->{holds}" } grep { !$_->{address} } @sites), 'XidGen 1', '... but names no site in a library');
like(must_pgdyno('report'), qr/^XidGen, held by.*^GetNewTransactionId, varsup\.c:\d+\s+exclusive +7 /ms, '... as the report shows');
is(slurp($auto_conf), $conf_before, '... and is turned off again');

# The rings hold only a few events, so most of these are lost.
my ($socket) = sql($c, 'SHOW unix_socket_directories') =~ /"(.*)"/;
$job = start_trace('--dsn', "host=$socket user=postgres", qw(--locks PredicateLockManager --json));
sql($c, 'SELECT pg_dyno_reset()');
must_run(pgbench($c, $prefix, qw(-n -c 8 -t 100 -f),
	spew(temp_dir() . '/s', "SELECT hammer('PredicateLockManager', 0, 10);")));
$result = decode_json(end_trace($job));
cmp_ok($result->{lost}, '>', 0, 'by --dsn, with rings that are too small');
is($result->{waits} + $result->{lost},
	sql($c, "SELECT sum(waits) FROM pg_dyno_lwlocks WHERE lock = 'PredicateLockManager'"),
	'every wait is either recorded or counted as lost');
like(must_pgdyno('report'), qr/PredicateLockManager +exclusive.*waiter and waker.*--query-ids/s,
	'the report says that query ids were off');

fails_like([ 'trace', $c, qw(--locks WALInsret) ], 2, qr/did you mean "WALInsert"/,
	'a misspelt lock');
like(must_pgdyno('trace', $c, qw(--seconds 0.1 --min-duration 1h)), qr/^Recorded 0 LWLock waits.*shorter than 3600000 ms were not recorded/ms,
	'it ends by itself, and names its filter');
is(slurp($auto_conf), $conf_before, '... and puts the settings back');
fails_like([ 'trace', $c, '-o', temp_dir() ], 2, qr/not a regular file/, 'a trace replaces nothing but a file');

sql($c, 'CREATE DATABASE old TEMPLATE template0', '\c old', q{CREATE EXTENSION pg_dyno VERSION '1.0'});
my @old = (qw(trace --seconds 0.1 --json --dsn), "host=$socket user=postgres dbname=old");
ok(defined pgdyno_json(@old)->{waits}, "a database with pg_dyno's first version is traced");
fails_like([ @old, '--holds' ], 2, qr/ALTER EXTENSION pg_dyno UPDATE/, '... but not its holds');
sql($c, '\c old', 'ALTER EXTENSION pg_dyno UPDATE');
ok(pgdyno_json(@old, '--holds')->{holds}, '... until it is updated');

# Here fetching notes what it was asked, and waits for as long as we say.
my $slow = create_cluster('slow', $prefix);
install_locker($slow, $prefix);
my $columns = sql($slow, q{SELECT substring(pg_get_function_arguments('pg_dyno_trace(bigint[])'::regprocedure) FROM 'OUT.*')});
sql($slow, 'ALTER FUNCTION pg_dyno_trace(bigint[]) RENAME TO real_trace',
	'CREATE TABLE fetches (at timestamptz, tracing text, waits bigint)', <<"END");
CREATE FUNCTION pg_dyno_trace(bigint[], $columns) RETURNS SETOF record LANGUAGE sql AS \$\$
	SELECT pg_advisory_xact_lock(1);
	INSERT INTO public.fetches SELECT clock_timestamp(), current_setting('dyno.trace'), count(*) FROM public.real_trace(\$1);
	SELECT pg_sleep(0.5);
	SELECT * FROM public.real_trace(\$1) \$\$
END
@all = ($holder) = session($slow);
my $began = ask($holder, 'SELECT now() FROM pg_advisory_lock(1);');
$job = start_trace($slow, qw(--locks PredicateLockManager --json));
my @hammer = pgbench($slow, $prefix, qw(-n -c 32 -t 10 -f), spew(temp_dir() . '/s', "SELECT hammer('PredicateLockManager', 0, 10);"));
wait_until('a backlog has grown', sub { must_run(@hammer); ask($holder, 'SELECT recorded - lost FROM pg_dyno_trace_status;') > 12_000 });
$job->{harness}->signal('INT');
ask($holder, 'SELECT pg_advisory_unlock(1);');
$result = decode_json(finish($job)->{out});

# The first was asked for before the backlog, and gets all of it from the function.
my $later = 'FROM (SELECT * FROM fetches ORDER BY at OFFSET 1) AS later';
is(sql($slow, "SELECT DISTINCT tracing $later"), 'off', 'with a backlog, the recording stops before that is fetched');
cmp_ok(sql($slow, "SELECT extract(epoch FROM min(at) - '$began') $later"), '>', $result->{seconds}, '... which is no part of its time');
cmp_ok(sql($slow, "SELECT max(waits) $later"), '<=', 5000 + sql($slow, 'SELECT events_per_process FROM pg_dyno_trace_status'), '... and comes in batches');
is("$result->{waits} $result->{lost}", sql($slow, q{SELECT recorded - lost || ' ' || lost FROM pg_dyno_trace_status}), '... with each wait once');

done_testing();
