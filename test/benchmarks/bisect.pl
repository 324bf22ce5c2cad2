# pgdyno bisect on generated histories of the real PostgreSQL source.
# Usage: make benchmark-bisect [ARGS="PART..."]
#
# All the parts together take about an hour, and need the machine to themselves.
use strict;
use warnings FATAL => 'all';

use DynoHistory qw(new_history git commit add_unused_function);
use DynoPlant;
use DynoTest;
use List::Util qw(sum0);

my $COMMITS = 120;
my %HEADERS = (30 => 'utils/guc.h', 60 => 'utils/lsyscache.h', 90 => 'executor/executor.h');

new_home();
my $repo = new_history();
my @work = ('--repo', $repo, qw(-w select-only --json));

# pgdyno runs this in place of make, so that make's own time is known.
my $make_log = spew(temp_dir() . '/make.log', '');
my $wrappers = temp_dir();
my $make = must_run(qw(sh -c), 'command -v make');
spew("$wrappers/make", <<"END", 0755);
#!$^X
use Time::HiRes qw(time);
my \$start = time;
system '$make', \@ARGV;
open my \$log, '>>', '$make_log';
print \$log time - \$start, "\\n" if \$ARGV[0] =~ /^rpathdir=/ && \$ARGV[-1] =~ /^(?:world-bin|all)\$/;
exit(\$? != 0);
END
$ENV{PATH} = "$wrappers:$ENV{PATH}";

sub seconds_in_make
{
	my $seconds = sum0(split ' ', slurp($make_log));
	spew($make_log, '');
	return $seconds;
}

# The same in every history. Each moves code, or has much of it compiled again.
sub harmless
{
	my ($number) = @_;
	return add_unused_function($number) unless $HEADERS{$number};
	return commit("Declare $number", "src/include/$HEADERS{$number}" => sub { $_ .= "\nextern void unused_$number(void);\n" });
}

sub burn
{
	my ($function, $spins, %more) = @_;
	return commit("Burn in $function", %more, 'src/backend/executor/execMain.c' =>
		  sub { s/^($function\([^;{]*\{.*?\n\n)/$1 . spin_code($spins)/mse });
}

my $trial_spins = 20000;
my $trial = pgdyno_json('compare', 'git:upstream', 'git:' . burn('standard_ExecutorEnd', $trial_spins),
	@work, qw(--round 2s))->{cells}[0]{speed_ratio};
my $spins = sprintf '%.0f', (1 / 0.95 - 1) / (1 / $trial - 1) * $trial_spins;
seconds_in_make();

my $broken_file = 'src/backend/utils/adt/cash.c';
my %special = (
	culprit => sub { burn('standard_ExecutorEnd', $spins) },
	'second culprit' => sub { burn('standard_ExecutorFinish', $spins) },
	break => sub { commit('Break', $broken_file => sub { $_ .= "not C\n" }) },
	'mending culprit' => sub { burn('standard_ExecutorEnd', $spins, $broken_file => sub { s/not C\n\z// }) },
	catalog => sub {
		commit('Raise the catalog version',
			'src/include/catalog/catversion.h' => sub { s/(CATALOG_VERSION_NO\s+)(\d+)/$1 . ($2 + 1)/e });
	});

# Takes positions, each with the kind of commit that stands there.
sub run_bisect
{
	my (%kinds) = @_;
	git(qw(checkout --quiet --detach upstream));
	my @commits = (git(qw(rev-parse HEAD)), map { $kinds{$_} ? $special{ $kinds{$_} }->() : harmless($_) } 1 .. $COMMITS);
	my %position = map { $commits[$_] => $_ } 0 .. $COMMITS;
	my @places = sort { $a <=> $b } keys %kinds;
	my $result = pgdyno_json('bisect', '--good', $commits[0], '--bad', $commits[-1], @work);
	my $expected = join ' ', grep { $kinds{$_} =~ /culprit/ } @places;
	my $found = join ' ', map { $position{ $_->{first} } } @{ $result->{changes} };

	printf "  %s: %s, %s\n", join(', ', map { "$kinds{$_} at $_" } @places) || 'nothing planted',
	  $result->{verdict}, $found eq $expected ? 'right' : 'WRONG';
	printf "    %s from %d to %d: %.3f (%.3f to %.3f)\n", $_->{kind},
	  @position{ @$_{qw(before first)} }, @$_{qw(speed_ratio low high)}
	  for @{ $result->{changes} };
	printf "    %d rounds in %.0f s; %d builds in %.0f s, of which make took %.0f s\n",
	  @$result{qw(rounds measuring_seconds builds build_seconds)}, seconds_in_make();
	return;
}

my @parts = (
	single => sub { run_bisect($_ => 'culprit') for 17, 61, 113 },
	two => sub { run_bisect(22 => 'culprit', 97 => 'second culprit') },
	broken => sub { run_bisect(50 => 'break', 51 => 'mending culprit') },
	catalog => sub { run_bisect(40 => 'catalog', 71 => 'culprit') },
	nothing => sub { run_bisect() });

run_parts(@parts);
