# How right and how quick the verdicts of "pgdyno compare" are.
# Usage: make benchmark-verdicts [ARGS="PART..."]
#
# Every comparison that is made is printed, and counts. All the parts together
# take about two hours, and need the machine to themselves.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoTest;
use JSON::PP qw(decode_json);
use List::Util qw(max shuffle sum0);
use Text::ParseWords qw(shellwords);
use Time::HiRes qw(time);

new_home();
my $stock = build_prefix('stock');
my $padded = build_prefix('stock', '--patch', unused_function_patch());
my $burner = build_prefix('stock', '--patch', burner_patch());
my @read = qw(-w select-only);
my @write = qw(-w tpcb-like --clients 8);
my @synchronous = (@write, qw(--set synchronous_commit=on));
my ($cpu) = slurp('/proc/self/status') =~ /^Cpus_allowed_list:\s*(\d+)/m;

sub mean { return sum0(@_) / @_ }
sub median { return (sort { $a <=> $b } @_)[ $#_ / 2 ] }

sub compare
{
	my ($note, @args) = @_;
	my $start = time;
	my $cell = pgdyno_json('compare', @args, '--json')->{cells}[0];
	$cell->{elapsed} = time - $start;
	printf "  %-38s %-12s %.4f (%s), %2d rounds of %.1f s, sd %.2f%%, %.0f s in all\n",
	  "$note: $cell->{label}", @$cell{qw(verdict speed_ratio)},
	  $cell->{low} ? sprintf('%.4f to %.4f', @$cell{qw(low high)}) : 'no interval',
	  $cell->{rounds}, $cell->{seconds} / $cell->{rounds}, 100 * ($cell->{round_sd} // 'nan'), $cell->{elapsed};
	return $cell;
}

sub tally
{
	my ($title, @cells) = @_;
	my %count;
	$count{ $_->{verdict} }++ for @cells;
	printf "%s: %s; mean ratio %.4f; median sd %.2f%%; median %.0f s, longest %.1f s\n", $title,
	  join(', ', map { "$count{$_} $_" } sort keys %count),
	  mean(map { $_->{speed_ratio} } @cells),
	  100 * median(map { $_->{round_sd} } @cells),
	  median(map { $_->{elapsed} } @cells), max(map { $_->{elapsed} } @cells);
	return;
}

sub on_one_cpu
{
	return decode_json(must_run('taskset', '-c', $cpu, $PGDYNO, @_, '--json'))->{cells}[0];
}

# The setting that takes a share off the speed, found on rounds of its own. A
# large burn gives the cost of a spin. The CPU hides the first few, so a second
# trial, near the goal, corrects for that.
sub spins_for
{
	my ($share, $large, @work) = @_;
	my $cost_of = sub {
		my ($spins, $margin) = @_;
		return 1 / compare('calibration', $burner, $burner, @work, '--set-b', "plant.query=$spins",
			qw(--budget 50s --margin), $margin)->{speed_ratio} - 1;
	};
	my $goal = 1 / (1 - $share) - 1;
	my $slope = $cost_of->($large, 2) / $large;
	my $near = int($goal / $slope);
	return sprintf 'plant.query=%.0f', $near + ($goal - $cost_of->($near, 100 * $share)) / $slope;
}

# With no margin, a comparison stops as soon as it calls a change.
sub planted
{
	my ($tries, $burn, $budget, @work) = @_;
	tally("$burn, budget $budget", map {
			compare($burn, $stock, $burner, @work, '--set-b', $burn, qw(--margin 0 --budget), $budget)
	} 1 .. $tries);
	return;
}

sub read_burn { my ($share) = @_; return spins_for($share, 2000, @read, qw(--round 1s)) }
sub write_burn { my ($share, @work) = @_; return spins_for($share, 4000, @work) }

# As it is done by hand: both servers stay up, all is pinned to one CPU, and 30
# pairs of runs take 60 s. Student's t is then applied once.
sub pgbench_calls
{
	my ($burn) = @_;
	my %envs;
	for my $side ([ 'a', $stock ], [ 'b', $burner, '--set', $burn ])
	{
		my ($name, @build) = @$side;
		must_run('taskset', '-c', $cpu, $PGDYNO, qw(cluster create), $name, '--build', @build);
		$envs{$name} = [ 'env', map { shellwords($_) } must_pgdyno(qw(cluster env), $name) =~ /^export (.*);$/mg ];
		must_run(@{ $envs{$name} }, "$stock/bin/pgbench", qw(-i -q));
	}
	my @logs;
	for (1 .. 30)
	{
		my %tps = map {
			$_ => must_run(@{ $envs{$_} }, 'taskset', '-c', $cpu, "$stock/bin/pgbench", qw(-n -S -T 1)) =~ /^tps = ([\d.]+)/m
		} shuffle qw(a b);
		push @logs, log($tps{b} / $tps{a});
	}
	must_pgdyno(qw(cluster destroy), $_) for qw(a b);
	my ($ratio, $low, $high) = student_interval(2.045, @logs);
	printf "  pgbench, %s: %.4f (%.4f to %.4f)\n", $burn, $ratio, $low, $high;
	return $high < 1;
}

# Takes the critical value, and logarithms. Gives a ratio and its two ends.
sub student_interval
{
	my ($critical, @logs) = @_;
	my $mean = mean(@logs);
	my $half = $critical * sqrt(sum0(map { ($_ - $mean)**2 } @logs) / $#logs / @logs);
	return map { exp } $mean, $mean - $half, $mean + $half;
}

sub contrasts
{
	my ($name, @variables) = @_;
	my $start = time;
	my $findings = pgdyno_json('replay', $name, qw(--size quick --json), map { ('-D', $_) } @variables)->{findings};
	printf "  $name @variables took %.1f s\n", time - $start;
	printf "    %-28s %.3f (%.3f to %.3f), within %.1f%%\n", @$_{qw(name ratio low high)},
	  100 * max($_->{high} / $_->{ratio} - 1, 1 - $_->{low} / $_->{ratio})
	  for grep { $_->{kind} eq 'contrast' } @$findings;
	return;
}

my @parts = (
	'one-percent' => sub { planted(20, read_burn(0.01), '17.5s', @read) },
	'half-percent' => sub { planted(20, read_burn(0.005), '56s', @read) },
	writes => sub { planted(20, write_burn(0.02, @write), '55s', @write) },
	synchronous => sub { planted(20, write_burn(0.05, @synchronous), '55s', @synchronous) },

	# The burn is sized to take 5% of the CPUs, which the clients fill.
	checkpointer => sub {
		my @work = (@write, '--steady');
		my $spins = 10000;
		my ($without, $with) = map { $_->{metrics} } @{
			compare('calibration', $burner, $burner, @work, '--set-b', "plant.checkpoint=$spins", qw(--budget 40s))->{sides} };
		my $share = ($with->{background_seconds} / $with->{seconds} - $without->{background_seconds} / $without->{seconds}) / must_run('nproc');
		planted(3, sprintf('plant.checkpoint=%.0f', $spins * 0.05 / $share), '290s', @work);
	},

	# With no margin, any chance difference is an alarm.
	null => sub {
		tally('no change', map {
				compare($_ % 2 ? 'padded' : 'itself', $stock, $_ % 2 ? $padded : $stock,
					$_ % 10 < 8 ? (@read, qw(--budget 10s)) : (@write, qw(--budget 18s)), qw(--margin 0))
		} 1 .. 100);
	},
	pgbench => sub {
		for my $share (0.02, 0.05)
		{
			my $burn = read_burn($share);
			my ($ours, $theirs) = (0, 0);
			for (1 .. 4)
			{
				$ours += compare($burn, $stock, $burner, @read, '--set-b', $burn, qw(--margin 0 --budget 56s))->{verdict} eq 'slower';
				$theirs += pgbench_calls($burn);
			}
			print "planted $share: pgdyno called it in $ours of 4, and pgbench in $theirs\n";
		}
	},

	# Between two runs with pairs, one spends that time on the table's rows instead.
	replays => sub {
		my %unpaired = ('read-scaling' => [qw(rounds=3 round=0.5s)], 'write-scaling' => ['rounds=2']);
		for my $name (sort keys %unpaired)
		{
			contrasts($name, @$_) for [], [ 'pair_rounds=0', @{ $unpaired{$name} } ], [];
		}
	},

	# Its CPU time, in turns with pgbench's. Both keep every latency. The server
	# does the same for both, on the same CPU, so its time gauges the machine's speed.
	driver => sub {
		for my $work ([@read], [ @read, qw(--protocol prepared) ], [@write])
		{
			my @logs;
			for my $pair (1 .. 6)
			{
				my %cpu;
				for my $driver ($pair % 2 ? qw(pgdyno pgbench) : qw(pgbench pgdyno))
				{
					my $metrics = on_one_cpu('run', $stock, @$work, '--driver', $driver,
						qw(--no-relink --round 3s --budget 1s))->{metrics};
					$cpu{$driver} = $metrics->{driver_seconds} / $metrics->{cpu_seconds};
				}
				push @logs, log($cpu{pgdyno} / $cpu{pgbench});
			}
			printf "@$work: %.2f (%.2f to %.2f) of pgbench's CPU time a transaction\n",
			  student_interval(2.571, @logs);
		}
	},

	# What a new order of linking adds to the noise is what layout does.
	layout => sub {
		my @fixed = (@read, qw(--margin 0 --budget 45s));
		compare('one layout for both', $stock, $stock, @fixed);
		compare('padded, relinked', $stock, $padded, @fixed);
		compare('padded, as installed', $stock, $padded, @fixed, '--no-relink');
	},
	counters => sub {
		my $dyno = build_prefix('dyno');
		for my $work ([@read], [@write])
		{
			compare($_->[0], $stock, $dyno, @$work, '--set-b', $_->[1], qw(--margin 1))
			  for [ 'counters', 'dyno.trace=off' ], [ 'tracing', 'dyno.trace=on' ];
		}
	});

run_parts(@parts);
