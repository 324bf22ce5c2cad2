# --slurm on a real Slurm: the same cells, and jobs that are cut short.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoReport;
use DynoSlurm;
use DynoTest;
use JSON::PP qw(encode_json);
use Test::More;

need_slurm();

my $home = new_home();
my $stock = build_prefix('stock');
my $dir = temp_dir();
my $scratch = $ENV{PGDYNO_SCRATCH} = temp_dir();
start_slurm();

# Its work waits for as long as the file "hold" exists.
spew("$dir/gated/query.sql", "SELECT pg_sleep(CASE WHEN pg_read_file('$dir/hold', 0, 1, true) IS NULL THEN 0 ELSE 600 END);");
spew("$dir/gated/workload.ini", <<"END");
[workload]
format = 1
scripts = query.sql
[metrics]
local = SELECT (strpos(current_setting('data_directory'), '$scratch/') = 1)::int
END
spew("$dir/gated/replay.ini", <<'END');
[replay]
format = 1
title = a test
[size fit]
rounds = 2
round = 20ms
clients = 1, 2, 3
[cell curve]
work_mem = 5MB
[column tps]
heading = tps
[finding scaling]
kind = scaling
cells = curve
subject = The curve
END
my @replay = ('replay', "$dir/gated", '--build', $stock);

sub shape { return [ map { [ @$_{qw(label clients rounds settings workload method)}, $_->{build}{prefix} ] } @{ $_[0]{cells} } ] }
sub states { return join ' ', map { $_->{state} } @{ pgdyno_json(qw(slurm status --json))->{cells} } }

sub running_job
{
	my $job;
	wait_until('a job is measuring', sub { ($job) = jobs('RUNNING') and servers_in($scratch) and !jobs('COMPLETING') });
	return $job;
}

my $local = pgdyno_json(@replay, '--json');
spew("$dir/hold", '1');
my $id = must_pgdyno(@replay, '--slurm=--comment="two words"', '--detach');
my $requeued = running_job();
is(states(), 'RUNNING PENDING PENDING', 'each cell has a job, and each job the whole node');
my $status = pgdyno_json(qw(slurm status --json));
is_deeply([ @$status{qw(format id status)}, $status->{cells}[0]{label} ], [ 1, $id, 'running', 'curve, 1 client' ], '... as its status says');
like(must_run(qw(scontrol show job), $requeued), qr/Comment=two words/, "... with the user's options");
like(must_pgdyno('report'), qr/unfinished/, 'there is a report meanwhile');

must_run(qw(scontrol requeuehold), $requeued);
wait_until('it is back in the queue', sub { grep { $_ eq $requeued } jobs('PENDING') });
my $cancelled = running_job();
must_run('scancel', $cancelled);
wait_until('it has ended', sub { !grep { $_ eq $cancelled } jobs() });
unlink "$dir/hold";
must_run(qw(scontrol release), $requeued);

my $job = start($PGDYNO, qw(slurm wait), $id);
fails_like([qw(slurm wait)], 1, qr/1 of 3 cells have no result.*2 clients" is CANCELLED.*slurm resume $id/s, 'a cancelled job is reported');
is(finish($job)->{status}, 1, '... to all who wait');
is(states(), 'measured CANCELLED measured', '... and the others count');

my $result = pgdyno_json(qw(slurm resume --json), $id);
is_deeply(shape($result), shape($local), 'resumed, it has the cells of a local replay, each once');
is_deeply([ map { "$_->{job}{node} $_->{job}{restarts} $_->{metrics}{local}" } @{ $result->{cells} } ],
	[ 'node1 1 1', 'node1 0 1', 'node1 0 1' ], "... one of them requeued, and all on the node's own disk");
is_deeply([ $result->{status}, glob "$home/campaigns/* $scratch/*" ], ['complete'], 'nothing is left');
is_deeply(pgdyno_json(qw(slurm resume --json)), $result, 'resuming again changes nothing');
unlike(must_pgdyno('report'), qr/ran\s+the\s+rows\s+in\s+random/, 'the report does not claim that the cells were shuffled');
reports_ok('slurm', 'Transactions per second');

my $export = exported();
my $odd = $export->{pgdyno_result}{cells}[2];
$odd->{machine}{cpu} = 'A faster one';
$_->{metrics}{tps} = 1e9 for @{ $odd->{samples} };
must_pgdyno('import', spew("$dir/unlike.json", encode_json($export)));
$result = pgdyno_json(qw(report --format json));
is_deeply([ map { !!$_->{unlike_node} } @{ $result->{cells} } ], [ '', '', 1 ], 'a cell from an unlike node is marked');
ok($result->{findings}[0]{peak_to} < 3 && !$result->{cells}[2]{metrics}{speed_up}, '... and joins no curve');
like(must_pgdyno('report'), qr/different kind of node/, '... with a warning');

my @compare = ('compare', $stock, $stock, '-w', knob_workload(), qw(--round 20ms --slurm));
$result = pgdyno_json(@compare, qw(--json --set-b default_statistics_target=10000 --sweep), 'geqo=on,off');
is_deeply([ map { "$_->{verdict} $_->{job}{node}" } @{ $result->{cells} } ], [ ('slower node1') x 2 ], 'both sides of a comparison share a job');
has_fields($result->{cells}[0]{job}, 'id node restarts', 'a job');
$result = pgdyno_json(@compare[ 0 .. 2 ], qw(--slurm --metric instructions --json --script), spew("$dir/one.sql", 'SELECT 1;'));
is("$result->{cells}[0]{verdict} $result->{cells}[0]{job}{node}", 'same node1', 'a job counts instructions');
fails_like($_, 1, qr/division by zero|failed/, "a side that fails, for $_->[0]")
  for [ @compare[ 0 .. 2 ], qw(--slurm --set-b geqo=off --script), spew("$dir/fails.sql", "SELECT 1 / current_setting('geqo')::bool::int;") ], [qw(slurm wait)];
fails_like([ @compare, qw(--set work_mem=lots) ], 1, qr/is FAILED.*invalid value/s, 'a job that fails says why');
fails_like([ @compare, '--slurm=--partition=none' ], 1, qr/invalid partition/i, 'an option that Slurm refuses');

spew("$dir/hold", '1');
$job = start($PGDYNO, @replay, '--slurm');
running_job();
$job->{harness}->signal('INT');
like(finish($job)->{err}, qr/the jobs keep running/, 'Ctrl-C detaches');
is(scalar(() = jobs()), 3, '... and leaves them');
must_pgdyno(qw(slurm cancel));
wait_until('they have ended', sub { !jobs() });
is_deeply([ pgdyno_json(qw(report --format json))->{status}, servers_in($scratch), glob "$scratch/*" ], ['interrupted'], 'cancel ends them');

is_deeply([ map { "$_->{workload}{name} $_->{rounds}" }
		  @{ pgdyno_json('survey', $stock, $stock, qw(-w select-one -w connect-scram -w crash-recovery --slurm --round 20ms --budget 1ms --json))->{cells} } ],
	[ 'connect-scram 1', 'crash-recovery 1', 'select-one 0' ], 'a survey times in jobs');

my $repo = new_repo();
commit('Count further', knob(10000));
$job = pgdyno(qw(validate --base git:master~ --tests none --slurm --round 20ms --repo), $repo, '--expose', $stock, '-w', knob_workload(),
	git('format-patch', '-1', '-o', $dir));
like($job->{out} . $job->{err}, qr/1 client +slower|install bubblewrap there/, 'validate measures in a job');
is_deeply([ grep { /slurm|sbatch|shared/ } keys %{ pgdyno_json(qw(report --format json)) } ], [], '... and has the fields that it has here');

my $base = git(qw(rev-parse HEAD));
my @commits = map { commit("Step $_", 'src/step.c' => $_, knob($_ < 40 ? 10000 : 100)) } 1 .. 50;
my @track = ('track', '--repo', $repo, qw(--branch master --once --slurm --json --round 20ms --since), $base, '-w', knob_workload());
ok(!pgdyno_json(@track, '--detach')->{finished}, 'a track can leave its jobs running');
my $tracked = pgdyno_json(@track);
is_deeply([ map { $_->{base} } @{ $tracked->{stretches} } ], [ $base, $commits[24] ], '... each of which measures a part of its backlog');
is_deeply([ map { "$_->{first} $_->{timing}{verdict}" } @{ $tracked->{changes} } ], ["$commits[39] faster"], '... and finds the steps there');
is(scalar(() = must_run(qw(squeue --noheader --array --states=all --format=%j)) =~ /$tracked->{id}/g), 2, '... once');

done_testing();
