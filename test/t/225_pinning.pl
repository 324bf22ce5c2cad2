# Pinning, as the kernel shows it while the clients are at work.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use List::Util qw(uniq);
use Test::More;

sub status_field
{
	my ($task, $name) = @_;
	return (eval { slurp("$task/status") } // '') =~ /^$name:\s+(\S+)/mx ? $1 : '';
}

sub cpus_of { return status_field(shift, 'Cpus_allowed_list') }

my @allowed = map { /(\d+)-(\d+)/x ? $1 .. $2 : $_ } split /,/x, cpus_of('/proc/self');
plan skip_all => 'there is only one CPU' if @allowed < 2;
my $two = join ',', @allowed[ 0, 1 ];
my $both = must_run('taskset', '-c', $two, 'sed', '-n', 's/^Cpus_allowed_list:\s*//p', '/proc/self/status');

my $stock = build_prefix('stock');
my $home = new_home(cold => 1);
my $dir = temp_dir();

# The command in a backend's title tells the clients from pgdyno's own sessions.
my $script = spew("$dir/sleep.sql", q{DO 'BEGIN PERFORM pg_sleep(0.01); END';});

# The CPUs of each kind of task, once the measured clients are all busy
sub observe
{
	my ($servers, $clients, @args) = @_;
	my $job = start('taskset', '-c', $two, $PGDYNO, @args, '--script', $script, '--clients', $clients, qw(--round 60s));
	my $pid = $job->{harness}{KIDS}[0]{PID};
	my (%seen, %busy);

	wait_until(
		'the clients are at work',
		sub {
			$job->{harness}->pumpable or die "pgdyno ended: $job->{err}\n";
			my %postmasters = map { $_ => 1 } servers_in($home);
			my @children = grep { $postmasters{ status_field($_, 'PPid') } } glob '/proc/[0-9]*';
			$busy{$_} ||= (eval { slurp("$_/cmdline") } // '') =~ /\[local\][ ]DO/x for @children;
			my @backends = grep { $busy{$_} } @children;
			my @threads = grep { $_ ne "/proc/$pid/task/$pid" } glob "/proc/$pid/task/*";
			%seen = (
				backends => [ sort map { cpus_of($_) } @backends ],
				threads => [ sort map { cpus_of($_) } @threads ],
				others => [ uniq map { cpus_of($_) } "/proc/$pid", (map { "/proc/$_" } keys %postmasters), grep { !$busy{$_} } @children ]);
			return @threads && @backends == $servers * $clients && !grep { $_ eq '' } map { @$_ } values %seen;
		});
	$job->{harness}->signal('INT');
	finish($job);
	return \%seen;
}

my @two = sort @allowed[ 0, 1 ];
is_deeply(observe(1, 4, 'run', $stock, qw(--pin none)),
	{ backends => [ ($both) x 4 ], threads => [ ($both) x 2 ], others => [$both] }, '--pin none pins nothing');

SKIP:
{
	skip 'root may not pin the processes of another user here', 2
	  if $> == 0 && !(hex(substr status_field('/proc/self', 'CapEff'), -8) & 1 << 23);
	is_deeply(observe(1, 4, 'run', $stock), { backends => [ sort @two, @two ], threads => \@two, others => [$both] },
		'each CPU has a thread and its share of the backends, and nothing else is pinned');

	my $seen = observe(2, 1, 'compare', $stock, $stock);
	like("@{ $seen->{threads} } @{ $seen->{backends} }", qr/\A(\d+)[ ]\1[ ]\1\z/x, "both sides' backends are on the CPU of their thread");
}

done_testing();
