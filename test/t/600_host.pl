# --host through a real sshd, and --prepare-a and --prepare-b.
use strict;
use warnings FATAL => 'all';

use DynoReport;
use DynoSsh;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

need_sshd();

my $home = new_home();
my $stock = build_prefix('stock');
my $there = start_sshd();
my $dir = temp_dir();

spew("$dir/work/query.sql", q{SELECT '$(touch ran) "a" `b` \ é';});
spew("$dir/work/workload.ini", <<"END");
[workload]
format = 1
scripts = query.sql
[metrics]
there = SELECT (strpos(current_setting('data_directory'), '$there/home/') = 1)::int
state = SELECT coalesce(pg_read_file('$dir/state', 0, 9, true), '0')::int
END
my @work = ('-w', "$dir/work", qw(--round 20ms));
my @run = ('run', $stock, @work, qw(--host bench1));

my $job = fails_like(\@run, 1, qr/bench1 has no pgdyno/, 'no pgdyno there');
must_run('sh', '-c', ($job->{err} =~ /^ +(ssh .*)/m)[0]);
my $result = pgdyno_json(@run, '--json');
is_deeply([ $result->{machine}{host}, $result->{cells}[0]{rounds}, $result->{cells}[0]{metrics}{there} ], [ 'bench1', 5, 1 ],
	'after the command that it gives, the servers run there');
is_deeply([ grep { !exists $result->{machine}{$_} }
		  qw(kernel kernel_command_line preemption huge_pages transparent_huge_pages governor mitigations hypervisor emulated) ],
	[], 'the kernel is described');
is($result->{machine}{kernel}, must_run(qw(uname -r)), '... truly');
is_deeply([ glob "$there/home/tmp/* $there/home/results.d[b]" ], [], 'nothing is left there');

$result = pgdyno_json('compare', $stock, $stock, '-w', "$dir/work", qw(--host bench1 --metric instructions --json));
is_deeply([ $result->{cells}[0]{verdict}, -d "$there/home/counts" ], [ 'same', 1 ], 'instructions are counted there');

$result = pgdyno_json('survey', $stock, $stock, qw(-w select-one -w connect-scram -w crash-recovery -w psql-describe --host bench1 --round 20ms --budget 1ms --json));
is_deeply([ $result->{machine}{host}, map { "$_->{workload}{name} $_->{rounds}" } @{ $result->{cells} } ],
	[ 'bench1', 'connect-scram 1', 'crash-recovery 1', 'psql-describe 1', 'select-one 0' ], 'a survey times connecting, recovery and psql there');

my $labels = sub { [ map { "$_->{label} $_->{rounds}" } @{ pgdyno_json(qw(replay copy-ring --size quick -D rows=1000 -D rounds=1 --json), @_)->{cells} } ] };
is_deeply($labels->(qw(--host bench1)), $labels->(), 'a replay has the cells of a local one');

$job = pgdyno('compare', $stock, $stock, qw(--host bench1 --check --script), spew("$dir/fails.sql", "SELECT 1 / (current_setting('geqo_effort')::int - 1);"),
	qw(--set-b geqo_effort=1));
like("$job->{status} $job->{out}", qr/^125 .*B failed.*division by zero/s, 'a side that fails there is named');
fails_like([ @run, qw(--set work_mem=lots) ], 2, qr/invalid value/, 'bad input is still bad input');

sub samples_of_latest { return store_query('SELECT count(*) FROM sample WHERE result = (SELECT id FROM result ORDER BY number DESC LIMIT 1) AND'
	  . " (SELECT status FROM result ORDER BY number DESC LIMIT 1) = 'unfinished'") }

$job = start($PGDYNO, @run, qw(--json --round 1s));
wait_until('samples come in while it runs', sub { samples_of_latest() >= 1 });
cut_connection();
$result = decode_json(finish($job)->{out});
is_deeply([ @{ $result->{cells}[0] }{qw(rounds incidents)} ], [ 5, ['the connection to bench1 was lost'] ], 'a cut connection is recorded, and costs no round');
like(must_pgdyno('report'), qr/interrupted 1 time/, '... and is in the report');

for my $signal (qw(INT KILL))
{
	$job = start($PGDYNO, @run, qw(--round 1h));
	wait_until('a server runs there', sub { servers_in($there) });
	$job->{harness}->signal($signal);
	finish($job);
	wait_until('it has gone', sub { !servers_in($there) });
	is($job->{status}, $signal eq 'INT' ? 130 : 137, "SIG$signal ends the work there too");
}

for my $where ([], [qw(--host bench1)])
{
	unlink "$dir/order";
	$result = pgdyno_json('compare', $stock, $stock, @work, @$where, qw(--json --budget 3s),
		'--prepare-a', "echo 1 >$dir/state; echo A >>$dir/order", '--prepare-b', "echo 2 >$dir/state; echo B >>$dir/order");
	my $cell = $result->{cells}[0];
	is_deeply([ $cell->{method}, map { $_->{metrics}{state} } @{ $cell->{sides} } ], [ 'whole', 1, 2 ], "each side has its state of the machine @$where");
	like(slurp("$dir/order"), qr/\A(A\nB\n|B\nA\n){$cell->{rounds}}\z/, '... entered anew in every round');
	is_deeply([ grep { $_->{kind} eq 'identical' } @{ $result->{warnings} } ], [], '... so they are not identical');
}
reports_ok('prepared');
fails_like([ 'compare', $stock, $stock, @work, qw(--check --prepare-a true --prepare-b), 'echo no such knob; false' ],
	128, qr/no such knob.*prepare the machine/s, 'a command that fails blames no side');
fails_like([ 'compare', $stock, $stock, @work, qw(--prepare-b true) ], 2, qr/go together/, 'a state that nothing undoes');

spew("$there/.local/bin/pgdyno", slurp($PGDYNO) =~ s/ \(source \K\w{4}/zzzz/r, 0755);
fails_like(\@run, 1, qr/bench1 has pgdyno \S+ \(source zzzz.*cat >pgdyno/s, 'another pgdyno there');

SKIP:
{
	skip 'bubblewrap does not work here', 3 unless has_bwrap();
	install_wrapped('--tmpfs', $stock);
	my @compare = ('compare', $stock, $stock, @work, qw(--host bench1 --budget 1ms --explain));
	like(pgdyno(@compare)->{err}, qr/sending .* to bench1/, 'a build that is not there is sent');
	like(must_pgdyno('report'), qr/What differs/, '... and is measured and explained');
	unlike(pgdyno(@run)->{err}, qr/sending|error/, '... once');
}

spew("$there/known_hosts", 'bench1 ' . slurp("$there/user_key.pub"));
fails_like(\@run, 1, qr/could not log in.*Host key verification failed/s, 'a wrong host key');
spew("$there/port", free_port());
fails_like(\@run, 1, qr/bench1 does not answer/, 'a host that is down');
fails_like([ @run, '--host=-oProxyCommand=x' ], 2, qr/is not a host/, 'an option for a host');
{
	local @ENV{qw(PATH PGDYNO_SSH)} = (temp_dir(), '');
	fails_like(\@run, 1, qr/openssh-client/, 'no ssh');
	fails_like([ 'run', $stock, @work, '--slurm' ], 1, qr/slurm-client/, 'no Slurm');
	is(pgdyno('run', $stock, @work, qw(--no-relink --budget 1ms))->{status}, 0, 'local work needs neither');
}

done_testing();
