# The top level of pgdyno trace, on a server without pg_dyno. The sessions are held in one state throughout.
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoReport;
use DynoTest;
use List::Util qw(sum0);
use Test::More;

my $home = new_home();
my $cluster = create_cluster('plain', 'stock', 'max_prepared_transactions=1');
sql($cluster, 'CREATE TABLE accounts AS SELECT 1 AS n', 'CREATE ROLE nosy LOGIN', 'CREATE ROLE monitor LOGIN IN ROLE pg_monitor');
my ($socket) = sql($cluster, 'SHOW unix_socket_directories') =~ /"(.*)"/;
my ($watcher, $holder, @waiters) = map { session($cluster) } 1 .. 5;

# The watcher has just been used, and would count as at work but for its name.
sub trace
{
	my @options = @_;
	ask($watcher, q{SET application_name = 'pgdyno sampler';});
	return pgdyno_json(qw(trace --json --seconds 1), @options ? @options : $cluster);
}

ask($holder, q{BEGIN; UPDATE accounts SET n = 2 WHERE '<b>' <> '';});
for my $index (keys @waiters)
{
	$waiters[$index]{in} .= "UPDATE accounts SET n = n + $index;\n";
	await_wait($watcher, $waiters[$index], $index == 0 ? 'transactionid' : 'tuple');
}
my $trace = trace();
my $sampled = $trace->{sampled};
is_deeply({ map { $_ => sprintf '%.2f', $sampled->{shares}{$_} } grep { /^Lock/ } keys %{ $sampled->{shares} } },
	{ 'Lock:tuple' => '0.50', 'Lock:transactionid' => '0.25' }, 'each wait event has its share');
is(sprintf('%.6f', sum0(values %{ $sampled->{shares} })), '1.000000', '... and they add up to all the time');
like($trace->{bottleneck}{text}, qr/^The bottleneck is row locks, mostly on accounts: the sessions spent 75% /, 'the bottleneck is named');
is_deeply([ map { "@{$_}{qw(event statement blocker_state blocker_query)}" } @{ $sampled->{blockers} } ],
	[ map { "Lock:$_ UPDATE accounts SET n = n + ?; idle in transaction UPDATE accounts SET n = 2 WHERE '<b>' <> '';" } qw(tuple transactionid) ],
	'... and the query at the head of the queue');
is_deeply([ @{$trace}{qw(waits lost locks file)} ], [ (undef) x 4 ], 'what was not recorded is null');
has_fields($sampled->{blockers}[0], 'event relation query statement blocker_query blocker_state blocker_type share', 'a blocker');
my $report = must_pgdyno('report') =~ s/\s+/ /gr;
like($report, qr/\AThe bottleneck is row locks.*Lock:tuple 50\.0%.*These shares are sampled.*blocker: UPDATE accounts SET n = 2/, 'the report opens with that');
like($report, qr/waits were not recorded, because the database "postgres" does not have pg_dyno/, '... and says what it lacks');
reports_ok('trace');
like(must_pgdyno(qw(report --format csv)), qr/\Astate,share\r?\nLock:tuple,0\.5/, 'the CSV has the shares');
must_pgdyno(qw(report -o), "$home/trace.html");
like(slurp("$home/trace.html"), qr{Sessions at work.*<svg.*</span> Lock:tuple</li>}s, 'the page has a timeline');

my @dsn = ('--dsn', "host=$socket dbname=postgres user=monitor");
is(trace(@dsn)->{bottleneck}{cause}, 'row locks', 'a monitoring role may sample');
fails_like([ 'trace', map { s/monitor/nosy/r } @dsn ], 2, qr/may not see.*pg_read_all_stats/s, 'a role that would see no waits');
fails_like([ 'trace', $cluster, $_ ], 2, qr/need a record of LWLock waits, but .* does not have pg_dyno/, $_)
  for qw(--holds --locks=WALWrite --min-duration=1ms);

ask($holder, q{PREPARE TRANSACTION 'held';});
is(trace()->{sampled}{blockers}[0]{blocker_type}, 'prepared transaction', 'a blocker that has no session');
ask($holder, q{COMMIT PREPARED 'held';});
ask($_, q{}) for @waiters;

my $busy = q{SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND state_change > now() - interval '1 s';};
wait_until('the others are idle', sub { ask($watcher, $busy) == 1 });
like(trace()->{bottleneck}{text}, qr/^No session was seen at work/, 'idle sessions are left out');

$holder->{in} .= "DO 'BEGIN LOOP END LOOP; END';\n";
wait_until('it loops', sub { ask($watcher, "SELECT state FROM pg_stat_get_activity($holder->{pid});") eq 'active' });
$trace = trace($cluster, qw(--seconds 3));
like($trace->{bottleneck}{text}, qr/^The bottleneck is the CPU, not locks/, 'a loop');
ok($trace->{sampled}{shares}{'on a CPU'}, "... has the kernel's account of its time");

sql($cluster, "SELECT pg_terminate_backend($holder->{pid})");

# The first samples are answered, and no later one.
install_locker($cluster, build_prefix('stock'));
my $job = start($PGDYNO, qw(trace --seconds 5), $cluster);
wait_until('it is recording', sub { $job->{err} =~ /recording for/ });
my $cue = hold($waiters[0], q{take('ProcArray', 0, 'exclusive', CUE)});
like(finish($job)->{out}, qr/\AThe server stopped answering after/, 'a sampler that is stuck says so');
release($cue);

$job = start(pgbench($cluster, build_prefix('stock'), qw(-n -C -c 4 -T 600 -f), spew("$home/sleep.sql", 'SELECT pg_sleep(0.01);')));
wait_until('a trace meets new connections', sub { trace()->{sampled}{connecting} });
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/time to start their backends is not in/, 'a report says that it does not see connecting');
$job->{harness}->signal('TERM');
finish($job);

configure([$watcher], track_activities => 'off');
ask($_, 'SELECT 1;') for @waiters;
ok(!exists trace()->{sampled}{shares}{'Client:ClientRead'}, 'without track_activities, idle sessions are still left out');

$job = start($PGDYNO, qw(trace --seconds 300), $cluster);
wait_until('it is recording', sub { $job->{err} =~ /recording for/ });
$job->{harness}->signal('INT');
is(finish($job)->{status}, 0, 'Ctrl-C keeps the result');
$job = start($PGDYNO, qw(trace --seconds 300), $cluster);
wait_until('it is recording', sub { $job->{err} =~ /recording for/ });
must_pgdyno(qw(cluster stop), $cluster);
is(finish($job)->{status}, 1, 'a server that stops ends the trace');

done_testing();
