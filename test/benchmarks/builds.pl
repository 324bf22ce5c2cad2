# Building: across major versions, after an edit, and for the first time.
# Usage: make benchmark-builds [ARGS="PART..."]
#
# All the parts together take about an hour, and need the machine to themselves.
use strict;
use warnings FATAL => 'all';

use DynoMajors qw(new_majors);
use DynoPlant;
use DynoTest;
use List::Util qw(any sum0);
use Time::HiRes qw(time);

my $EDITS = 5;
my $QUICKSTARTS = 5;
my $JOBS = '-j' . must_run('nproc');

# Unoptimised, since each of these parts compiles three major versions.
my @QUICK = ('--cflags=-O0');
my $SPINS = 100_000;

# The majors differ in speed too, but by less than this.
my $MARGIN = 25;

my $home = new_home();

sub seconds_for
{
	my ($action) = @_;
	my $start = time;
	$action->();
	return time - $start;
}

# Bisect builds only some of the commits, so the rest are then measured too.
sub cross_majors
{
	my @more = @_;
	my @options = (@QUICK, @more);
	my ($repo, @commits) = new_majors($SPINS, @QUICK);
	my %subject = map { $_->{id} => $_->{subject} } @commits;
	my @work = ('--repo', $repo, qw(-w select-only --json), @options);
	my $result = pgdyno_json('bisect', '--good', $commits[0]{id}, '--bad', $commits[-1]{id}, '--margin', $MARGIN, @work);

	printf "  %s among %d commits, with %d skipped; %d builds in %.0f s, and %d rounds in %.0f s\n", @{$result}{qw(verdict candidates)},
	  @{ $result->{untested} } + @{ $result->{unreliable} }, @{$result}{qw(builds build_seconds rounds measuring_seconds)};
	printf "  %s from \"%s\" to \"%s\": %.3f\n", $_->{kind}, @subject{ @{$_}{qw(before first)} }, $_->{speed_ratio} for @{ $result->{changes} };
	print "  warning: $_->{text}\n" for grep { $_->{kind} eq 'configure' } @{ $result->{warnings} };
	for my $commit (@commits)
	{
		my $cell = pgdyno_json('run', "git:$commit->{id}", @work, qw(--round 0.2s --budget 1ms))->{cells}[0];
		my $build = $cell->{build} // $cell->{sides}[0]{build};
		printf "  %-33s %-8s %-8s %6.0f tps; lacks: %s\n", $commit->{subject}, $build->{version}, $build->{recipe}{build_system} // 'autoconf',
		  $cell->{metrics}{tps}, join(q{ }, grep { !defined $cell->{metrics}{$_} } qw(buffer_hits wal_records evictions)) || q{-};
	}
	return;
}

sub with_gcc15
{
	my $prefix = temp_dir() . '/gcc';
	must_run(qw(micromamba create --quiet --yes --override-channels --channel conda-forge --prefix), $prefix, 'gcc=15');
	local $ENV{CC} = "$prefix/bin/gcc";
	printf "  %s\n", must_run($ENV{CC}, '--version') =~ /(.*)/;

	# That compiler does not look for the system's libraries.
	return cross_majors(map { "--configure-arg=--without-$_" } qw(zlib readline));
}

# The bytes that we, and all our children that have ended, have written
sub written
{
	return (slurp("/proc/$$/io") =~ /^write_bytes: (\d+)/m)[0];
}

# Gives the seconds that it takes to unpack, configure, build and install, and the tree.
sub plain_build
{
	my ($targets, @options) = @_;
	my ($tarball) = glob "'$home'/sources/postgresql-$MAJORS[0].*.tar.bz2";
	my $tree = temp_dir();
	my @steps = ([ qw(tar --strip-components=1 -xf), $tarball ], [ qw(./configure --without-icu), '--prefix', temp_dir(), @options ],
		map { [ 'make', $JOBS, $_ ] } @{$targets});
	return (seconds_for(sub { must_run('env', '-C', $tree, @{$_}) for @steps }), $tree);
}

my ($hackers_seconds, $hackers_tree);

sub hackers_build
{
	($hackers_seconds, $hackers_tree) = plain_build([qw(world-bin install-world-bin)], qw(--enable-debug --enable-depend)) if !$hackers_tree;
	return $hackers_tree;
}

# The trial that chooses the method runs the installed program, and a round a relinked one.
sub until_first_round
{
	my @args = @_;
	my ($start, $before) = (time, written());
	my $job = start($PGDYNO, 'compare', @args, qw(-w select-only));
	wait_until(
		'a round starts',
		sub {
			$job->{harness}->pumpable or die "$job->{err}$job->{out}\n";
			any { (eval { slurp($_) } // q{}) =~ m{/slot\d/pgsql/bin/} } glob "'$home'/tmp/*/slot?/data/postmaster.opts";
		});
	my $seconds = time - $start;
	$job->{harness}->signal('INT');
	finish($job);
	return ($seconds, written() - $before);
}

sub edit_loop
{
	my $tree = hackers_build();
	my @git = ('git', '-C', $tree, qw(-c gc.auto=0 -c user.name=Generated -c user.email=test@localhost));
	my @sides = (qw(git:HEAD git:. --repo), $tree);
	must_run(@git, @{$_}) for [qw(init --quiet)], [qw(add --all)], [qw(commit --quiet -m Start)];
	must_pgdyno(qw(build stock));

	for my $place ([qw(src/backend/executor/execMain.c standard_ExecutorEnd)], [qw(src/backend/access/heap/heapam.c heap_hot_search_buffer)],
		[qw(src/pl/plpgsql/src/pl_exec.c plpgsql_exec_function)])
	{
		my ($path, $function) = @{$place};
		my $original = slurp("$tree/$path");
		my %took;

		# The time makes it an edit that ccache has not seen.
		my $edit = sub {
			local $_ = $original;
			add_instructions($function, sprintf '200 + 0 * %.0f', 1000 * time) or die "there is no $function\n";
			return spew("$tree/$path", $_);
		};
		my $record = sub {
			my ($name, $seconds, $bytes) = @_;
			push @{ $took{$name} }, $seconds;
			push @{ $took{"$name bytes"} }, $bytes;
		};
		for (0 .. $EDITS)
		{
			$edit->();
			$record->('make', seconds_for(sub { must_run('make', '-C', $tree, $JOBS) }), 0);
			must_run('sync');
			$record->('git:.', until_first_round(@sides));
			$edit->();
			$record->('--patch-b', until_first_round(qw(stock stock --patch-b), spew(temp_dir() . '/edit.patch', must_run(@git, 'diff') . "\n")));
			$edit->();
			my ($before, $prefix) = (written());
			$record->('build', seconds_for(sub { $prefix = must_pgdyno(qw(build git:. --repo), $tree) }), written() - $before);

			# A build that was asked for would never be evicted.
			unlink "$prefix/../kept";
			$edit->();
			$record->('verdict', seconds_for(sub { must_pgdyno('compare', @sides, qw(-w select-only --metric instructions)) }), 0);
		}
		spew("$tree/$path", $original);

		# The first pass comes from wherever the trees were left.
		my %mean = map { $_ => sum0(@{ $took{$_} }[ 1 .. $EDITS ]) / $EDITS } keys %took;
		printf "  %s: make takes %.2f s; a verdict on instructions %.1f s\n", $path, @mean{qw(make verdict)};
		printf "    %-28s %.2f s, %.2f times make; %.0f MB written\n", $_ eq 'build' ? 'the build alone' : "$_ to the first round",
		  $mean{$_}, $mean{$_} / $mean{make}, $mean{"$_ bytes"} / 1e6
		  for qw(build git:. --patch-b);
	}
	return;
}

# It starts with the packages and the tarball, as the plain builds do.
sub quickstart
{
	my $copy = temp_dir();
	must_run(qw(git clone --quiet), $TOP, $copy);
	my @tarballs = glob "'$home'/sources/postgresql-$MAJORS[0].*.tar.bz2";
	local $ENV{PGDYNO_HOME} = temp_dir();
	mkdir "$ENV{PGDYNO_HOME}/sources";
	must_run('cp', @tarballs, "$ENV{PGDYNO_HOME}/sources");

	my @seconds;
	for (1 .. $QUICKSTARTS)
	{
		my $report;
		push @seconds, seconds_for(sub { $report = must_run("$copy/quickstart") });
		printf "  %.0f s: %s\n", $seconds[-1], $report =~ s/\n\n.*//sr =~ tr/\n/ /r;
	}
	hackers_build();
	printf "  %s takes %.0f s; quickstart takes %.2f times that\n", @{$_}, $seconds[0] / $_->[1]
	  for [ 'make world-bin with --enable-debug', $hackers_seconds ], [ 'make with no options', (plain_build([qw(all install)]))[0] ];
	return;
}

run_parts(
	majors => sub { cross_majors() },
	gcc15 => \&with_gcc15,
	meson => sub { cross_majors(qw(--build-system meson)) },
	edit => \&edit_loop,
	quickstart => \&quickstart);
