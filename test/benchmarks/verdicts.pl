# How right and how quick the verdicts of "pgdyno compare" are.
# Usage: make benchmark-verdicts [ARGS="PART..."]
#
# Every comparison that is made is printed, and counts. All the parts together
# take over an hour, and need the machine to themselves.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoTest;
use JSON::PP qw(decode_json);
use List::Util qw(max sum0);

new_home();
my $stock = build_prefix('stock');
my $padded = build_prefix('stock', '--patch', unused_function_patch());
my $burner = build_prefix('stock', '--patch', burner_patch());
my @read = qw(-w select-only);
my @write = qw(-w tpcb-like --clients 8);

sub mean { return sum0(@_) / @_ }
sub median { return (sort { $a <=> $b } @_)[ $#_ / 2 ] }

sub compare
{
	my ($note, @args) = @_;
	my $cell = pgdyno_json('compare', @args, '--json')->{cells}[0];
	printf "  %-38s %-12s %.4f (%s), %2d rounds of %.1f s, sd %.2f%%\n",
	  "$note: $cell->{label}", @$cell{qw(verdict speed_ratio)},
	  $cell->{low} ? sprintf('%.4f to %.4f', @$cell{qw(low high)}) : 'no interval',
	  $cell->{rounds}, $cell->{seconds} / $cell->{rounds}, 100 * ($cell->{round_sd} // 'nan');
	return $cell;
}

sub tally
{
	my ($title, @cells) = @_;
	my %count;
	$count{ $_->{verdict} }++ for @cells;
	printf "%s: %s; mean ratio %.4f; median %.0f s, longest %.0f s\n", $title,
	  join(', ', map { "$count{$_} $_" } sort keys %count),
	  mean(map { $_->{speed_ratio} } @cells),
	  median(map { $_->{seconds} } @cells), max(map { $_->{seconds} } @cells);
	return;
}

sub on_one_cpu
{
	my ($cpu) = slurp('/proc/self/status') =~ /^Cpus_allowed_list:\s*(\d+)/m;
	return decode_json(must_run('taskset', '-c', $cpu, $PGDYNO, @_, '--json'))->{cells}[0];
}

sub metric { return $_[0]{sides}[ $_[1] ]{metrics}{ $_[2] } }

# The spins that take a share off the speed, scaled from a burn that is easy to
# measure. A spin adds a fixed time to each transaction.
my $time_per_spin;

sub spins_for
{
	my ($share) = @_;
	my $spins = 20000;
	$time_per_spin //= (1 / compare('calibration', $burner, $burner, @read,
			'--set-b', "plant.query=$spins", qw(--round 2s))->{speed_ratio} - 1) / $spins;
	return sprintf '%.0f', (1 / (1 - $share) - 1) / $time_per_spin;
}

sub planted
{
	my ($share, $tries, $margin) = @_;
	my $spins = spins_for($share);
	tally("planted $share, margin $margin", map {
			compare("$spins spins", $stock, $burner, @read, '--set-b',
				"plant.query=$spins", '--margin', $margin, qw(--budget 60s))
	} 1 .. $tries);
	return;
}

# The seconds of measuring after which the anytime interval is within 1%
sub seconds_to_one_percent
{
	my ($sd, $pace) = @_;
	for (my $n = 4;; $n++)
	{
		my $root = ((1 + $n) / 0.05**2)**(1 / $n);
		return $n * $pace
		  if $root < 1 + $n
		  && sqrt(($n - 1) * ($root - 1) / (1 - $root / (1 + $n)) / $n) * $sd <= 0.01;
	}
}

my @parts = (
	null => sub {
		tally('no change', map {
				compare($_ % 2 ? 'padded' : 'itself', $stock, $_ % 2 ? $padded : $stock,
					$_ % 4 < 2 ? @read : @write, qw(--budget 60s))
		} 1 .. 60);
	},
	'two-percent' => sub { planted(0.02, 20, 1) },
	'one-percent' => sub { planted(0.01, 6, 0.5) },
	noise => sub {
		my @fixed = qw(--margin 0 --budget 45s);
		compare('padded', $stock, $padded, @read, qw(--clients 8), @fixed);
		compare('padded', $stock, $padded, @write, @fixed);
		compare('waiting for the disk', $stock, $padded, @write, @fixed,
			qw(--set synchronous_commit=on));
	},

	# pgbench is charged only its 2 s a round, and we all of our time.
	speed => sub {
		my @fixed = ($stock, $stock, @read, qw(--margin 0 --budget 60s));
		my $ours = compare('slices', @fixed);
		my $theirs = on_one_cpu('compare', @fixed, qw(--driver pgbench));
		my @seconds = (
			seconds_to_one_percent($ours->{round_sd}, $ours->{seconds} / $ours->{rounds}),
			seconds_to_one_percent($theirs->{round_sd}, 2));
		printf "to 1%%, extrapolated: %.0f s; pinned pgbench (sd %.1f%%) %.0f s; %.0fx\n",
		  $seconds[0], 100 * $theirs->{round_sd}, $seconds[1], $seconds[1] / $seconds[0];
	},
	size => sub {
		my @ten = ($stock, $burner, @read, '--set-b', 'plant.query=' . spins_for(0.1));
		compare('slices', @ten);
		my $cell = on_one_cpu('compare', @ten, qw(--driver pgbench --round 5s --margin 9 --budget 200s));
		printf "pinned pgbench, %d pairs of 5 s: %.4f (%.4f to %.4f)\n",
		  @$cell{qw(rounds speed_ratio low high)};
	},

	# The burn is sized to take a tenth of the CPUs, which the clients fill.
	checkpointer => sub {
		my $spins = 200000;
		my $trial = compare('calibration', $burner, $burner, @write, '--set-b',
			"plant.checkpoint=$spins", qw(--steady --budget 60s));
		my $share = sub {
			my ($cell) = @_;
			my ($before, $after) = map {
				metric($cell, $_, 'background_seconds') / metric($cell, $_, 'seconds')
			} 0, 1;
			return ($after - $before) / must_run('nproc');
		};
		$spins = sprintf '%.0f', $spins * 0.1 / $share->($trial);
		my @burn = ($stock, $burner, @write, '--set-b', "plant.checkpoint=$spins");
		my $steady = compare("$spins spins, steady", @burn, qw(--steady --budget 10min));
		printf "the burn took %.1f%% of the CPUs; %d checkpoints\n",
		  100 * $share->($steady), $steady->{checkpoints};
		print 'without --steady, foreground only: ',
		  compare("$spins spins", @burn)->{foreground_only} ? "yes\n" : "no\n";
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

			# Student's 95% interval, for six pairs
			my $mean = mean(@logs);
			my $half = 2.571 * sqrt(sum0(map { ($_ - $mean)**2 } @logs) / 5 / 6);
			printf "@$work: %.2f (%.2f to %.2f) of pgbench's CPU time a transaction\n",
			  map { exp } $mean, $mean - $half, $mean + $half;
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
