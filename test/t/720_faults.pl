# Interrupts five commands at random points, with each of three signals.
# FAULTS is the number of points (default: 15), and SEED draws them.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoTest;
use JSON::PP qw(decode_json);
use List::Util qw(min);
use Test::More;
use Time::HiRes qw(time);

# Other servers, such as other tests', have shared memory that looks lost.
my $own_memory = !$ENV{HARNESS_ACTIVE} || ($ENV{TEST_JOBS} // 1) == 1 || @ARGV;
if (!$own_memory && has_bwrap())
{
	system(qw(bwrap --dev-bind / / --die-with-parent --unshare-ipc --perms 1777 --tmpfs /dev/shm), $^X, $0, 'inside');
	exit($? != 0);
}
SKIP: { skip 'lost shared memory is looked for only with bubblewrap, or TEST_JOBS=1', 1 if !$own_memory }

my ($stock, $dyno) = map { build_prefix($_) } qw(stock dyno);
my $repo = new_repo();
commit('Add tests', map { (suite($_, 'one'), test($_, 'one', '\echo 1', "1\n")) } qw(regress isolation));
my $home = new_home(cold => 1);
my @work = ('-w', knob_workload(), qw(--round 10ms --json));
my $good = git(qw(rev-parse HEAD));
my $knob = 1000;


# A source that no earlier try has built
sub new_culprit
{
	git(qw(checkout --quiet --detach), $good);
	return commit('Turn the knob', knob(++$knob));
}

# Each gives its arguments, and what must hold of its output in the end.
my %tasks = (
	build => sub {
		my $wanted = $knob + 1;
		return [ 'build', 'git:' . new_culprit(), '--repo', $repo ], sub { slurp($_[0] =~ s{\n}{/share/postgresql.conf.sample}r) =~ /= $wanted\n\z/ };
	},
	replay => sub {
		return [ qw(replay copy-ring --json --size quick --build), $dyno, qw(-D rounds=2 -D rows=1000) ], sub { !grep { $_->{rounds} != 2 } @{ decode_json($_[0])->{cells} } };
	},
	compare => sub {
		return [ 'compare', $stock, $stock, @work, qw(--set-b default_statistics_target=10000) ], sub { decode_json($_[0])->{cells}[0]{verdict} eq 'slower' };
	},
	bisect => sub {
		my $culprit = new_culprit();
		return [ 'bisect', @work, '--repo', $repo, '--good', $good, '--bad', $culprit, qw(--metric near_knob) ],
		  sub { join(' ', map { $_->{first} } @{ decode_json($_[0])->{changes} }) eq $culprit };
	},
	validate => sub {
		new_culprit();
		return [ 'validate', @work, '--repo', $repo, '--base', "git:$good", '--expose', $stock, qw(--no-counters --budget 1ms),
			git('format-patch', '-1', '-o', temp_dir()) ], sub { my $result = decode_json($_[0]); $result->{tests}{passed} && $result->{cells}[0]{rounds} == 1 };
	});

sub samples
{
	return -e "$home/results.db" ? run('sqlite3', '-cmd', '.timeout 10000', "$home/results.db",
		'SELECT number, result, cell, round, side, hex(sha3(metrics || details)) FROM sample ORDER BY number')->{out} : '';
}

# Of the servers' user, and attached to no process
sub lost_memory
{
	return if !$own_memory;
	my $uid = $> || getpwnam($ENV{PGDYNO_USER} // 'pgdyno') // getpwnam('nobody');
	my $mapped = join '', map { eval { slurp($_) } // '' } glob '/proc/[0-9]*/maps';
	return ((map { "segment $_->[1]" } grep { $_->[6] eq '0' && $_->[7] == $uid } map { [split] } split /\n/, slurp('/proc/sysvipc/shm')),
		grep { ((stat)[4] // -1) == $uid && index($mapped, $_) < 0 } glob '/dev/shm/PostgreSQL.*');
}

# False if the command had ended before the signal was due.
sub interrupt
{
	my ($job, $signal, $delay) = @_;
	my $due = time + $delay;
	wait_until('the signal is due', sub { time > $due || !$job->{harness}->pumpable });
	$job->{samples} = samples();
	$job->{harness}->signal($signal) if $job->{harness}->pumpable;
	return finish($job)->{status} != 0;
}

my %length;
for my $name (sort keys %tasks)
{
	my ($args, $is_right) = $tasks{$name}->();
	my $start = time;
	ok($is_right->(must_pgdyno(@$args) . "\n"), "$name, undisturbed");
	$length{$name} = time - $start;
}

my %known = map { $_ => 1 } lost_memory();
my %status = (INT => 130, TERM => 143, KILL => 137);
my ($resumed, $kept) = (0, 0);
srand($ENV{SEED} // 1);
my @shares = map { rand } 1 .. $ENV{FAULTS} // 15;
for my $point (keys @shares)
{
	my $name = (sort keys %tasks)[ $point % 5 ];
	my $signal = (sort keys %status)[ $point % 3 ];
	my ($args, $is_right, $job, $start);
	do
	{
		$length{$name} = min($length{$name}, time - $start) * 0.9 if $start;
		($args, $is_right) = $tasks{$name}->();
		$start = time;
		$job = start($PGDYNO, @$args);
	} until interrupt($job, $signal, $shares[$point] * $length{$name});

	must_pgdyno('list');
	my %faults = (
		"exit status $job->{status}" => $job->{status} != $status{$signal},
		'samples are lost' => index(samples(), $job->{samples}) != 0,
		'the store is damaged' => store_query('PRAGMA integrity_check; PRAGMA foreign_key_check') ne 'ok',
		(map { ("server $_ is left" => 1) } servers_in($home)),
		(map { ("$_ is left" => !$known{$_}++) } lost_memory(), glob "$home/tmp/*"));

	my ($id) = $job->{err} =~ /--resume (\S+)/;
	my $again = pgdyno($id ? (qw(bisect --json --resume), $id) : @$args);
	$faults{"it then fails: $again->{err}"} = $again->{status} != 0 || !$is_right->($again->{out});
	$resumed++ if $id || $again->{err} =~ /resuming/;
	$kept = () = $job->{samples} =~ /\n/g;
	is_deeply([ grep { $faults{$_} } sort keys %faults ], [], sprintf '%s, SIG%s at %.0f%%', $name, $signal, 100 * $shares[$point]) or diag $job->{err};
}
note sprintf '%d points; %d resumed, and the others run again; %d samples were in the store at the last', scalar @shares, $resumed, $kept;

done_testing();
