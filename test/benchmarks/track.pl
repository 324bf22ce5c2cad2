# pgdyno track on a generated history of the real PostgreSQL source.
# Usage: make benchmark-track [ARGS="PART..."]
#
# All the parts together take about two hours, and need the machine to themselves.
use strict;
use warnings FATAL => 'all';

use DynoBrowser;
use DynoHistory qw(new_history git commit add_unused_function);
use DynoJournal qw(import_journal entries_of);
use DynoPlant;
use DynoTest;
use List::Util qw(sum0 uniq);
use Time::HiRes qw(time);

my $COMMITS = 300;
my $TRIAL_SPINS = 1000;

# Each makes one workload execute so many percent more instructions.
my %PLANTS = (
	gin => [ 10, 'gin-insert', 'src/backend/access/gin/gininsert.c', 'gininsert' ],
	copy => [ 3, 'copy-to-csv', 'src/backend/commands/copyto.c', 'BeginCopyTo' ],
	geqo => [ 1, 'plan-join-geqo-17', 'src/backend/optimizer/geqo/geqo_main.c', 'geqo' ],
	jsonpath => [ 0.5, 'jsonb-path', 'src/backend/utils/adt/jsonpath_exec.c', 'executeJsonPath' ],
	plpgsql => [ 0.3, 'plpgsql-loops', 'src/pl/plpgsql/src/pl_exec.c', 'plpgsql_exec_function' ],
	toast => [ 5, 'toast-pglz', 'src/backend/access/common/toast_compression.c', 'pglz_compress_datum' ],
	creep => [ 0.05, 'window-ranking', 'src/backend/executor/nodeWindowAgg.c', 'ExecInitWindowAgg' ]);
my %STEPS = (23 => 'copy', 71 => 'plpgsql', 118 => 'toast', 131 => 'geqo', 214 => 'gin', 287 => 'jsonpath');
my $REVERT = 139;
my ($BREAK, $MEND) = (216, 228);
my @CREEP = (151 .. 190);
my $BROKEN_FILE = 'src/backend/utils/adt/cash.c';

my @NAMED = map { ('-w', $_) } (map { $_->[1] } @PLANTS{ sort keys %PLANTS }), qw(point-read-simple update-indexed sort-text);

new_home();
my ($repo, @commits, %position, %spins);

sub burn
{
	my ($name, $count) = @_;
	my (undef, undef, $path, $function) = @{ $PLANTS{$name} };
	return ($path => sub { s/^($function\([^;{]*\{.*?\n\n)/$1 . spin_code($count)/mse });
}

sub calibrate
{
	my $trial = commit('Trial', map { burn($_, $TRIAL_SPINS) } keys %PLANTS);
	for my $name (sort keys %PLANTS)
	{
		my ($percent, $workload, undef, $function) = @{ $PLANTS{$name} };
		my $counts = pgdyno_json('compare', 'git:upstream', "git:$trial", '--repo', $repo, '-w', $workload,
			qw(--metric instructions --json))->{cells}[0]{counts};
		my ($added) = grep { $_->{name} eq $function } @{ $counts->{functions} };

		# With few digits, each run has the same sources, and finds them in ccache.
		$spins{$name} = 0 + sprintf '%.2g', $TRIAL_SPINS * $percent / 100 * $counts->{a} / $added->{difference};
	}
	git(qw(checkout --quiet --detach upstream));
	return;
}

sub edit_documents
{
	my ($number) = @_;
	return commit("Document $number", 'doc/src/sgml/intro.sgml' => sub { $_ .= "<!-- $number -->\n" });
}

# These move code, data and line numbers, and have files compiled again.
sub harmless
{
	my ($number) = @_;
	return edit_documents($number) if $number % 5 == 0;
	return commit("Declare $number", 'src/include/utils/cash.h' => sub { $_ .= "\nextern void declared_$number(void);\n" })
	  if $number % 37 == 0;
	return commit("Comment $number", 'src/backend/executor/execMain.c' => sub { s{^(#include "postgres.h"\n)}{$1/* $number */\n}m })
	  if $number % 11 == 0;
	return commit("Add data $number", 'src/backend/access/brin/brin.c' =>
		  sub { $_ .= qq{\nextern const char text_$number\[];\nconst char text_$number\[$number] = "x";\nextern char room_$number\[];\nchar room_$number\[$number];\n} })
	  if $number % 7 == 0;
	return add_unused_function($number);
}

sub commit_at
{
	my ($number) = @_;
	my $plant = $STEPS{$number} // ((grep { $_ == $number } @CREEP) ? 'creep' : undef);
	return commit("Burn $number for $plant", burn($plant, sprintf '%.0f', $spins{$plant})) if $plant;
	return commit('Break', $BROKEN_FILE => sub { $_ .= "not C\n" }) if $number == $BREAK;
	return commit('Mend', $BROKEN_FILE => sub { s/not C\n// }) if $number == $MEND;
	return harmless($number) if $number != $REVERT;
	git(qw(revert --no-edit), $commits[ (grep { $STEPS{$_} eq 'toast' } keys %STEPS)[0] ]);
	return git(qw(rev-parse HEAD));
}

sub make_history
{
	return if $repo;
	$repo = new_history();
	calibrate();
	@commits = (git(qw(rev-parse HEAD)));
	git(qw(tag REL_18_6));
	push @commits, commit_at($_) for 1 .. $COMMITS;
	%position = map { $commits[$_] => $_ } 0 .. $COMMITS;
	return;
}

sub command
{
	my ($tip, @work) = @_;
	git(qw(branch --force tracked), $tip);
	return ('track', '--repo', $repo, qw(--branch tracked --since REL_18_6 --once --json), @work);
}

sub show_change
{
	my ($change, $others) = @_;
	my $timing = $change->{timing} // { verdict => 'not timed' };
	printf "    %3d %-5s %-18s %+.2f%% %-22s %s%s; %d more workloads\n", $position{ $change->{first} }, @$change{qw(kind workload)},
	  100 * (1 / $change->{speed_ratio} - 1), $change->{counts}{functions}[0]{name} // '', $timing->{verdict},
	  defined $timing->{high} ? sprintf(' %.3f (%.3f to %.3f)', @$timing{qw(speed_ratio low high)}) : '', $others;
	return;
}

sub judge
{
	my ($result) = @_;
	my %wanted = ((map { $_ => $PLANTS{ $STEPS{$_} }[1] } keys %STEPS), $REVERT => $PLANTS{toast}[1]);
	my %creeps = map { $_ => 1 } @CREEP;
	my %found;
	push @{ $found{ $position{ $_->{first} } } }, $_ for @{ $result->{changes} };
	my @missed = grep { my $at = $_; !grep { $_->{workload} eq $wanted{$at} && $_->{kind} eq 'step' } @{ $found{$at} } } keys %wanted;
	for my $at (sort { $a <=> $b } keys %found)
	{
		my @own = @{ $found{$at} };
		show_change((grep { $_->{workload} eq ($wanted{$at} // '') } @own)[0] // $own[0], $#own) if @own;
	}
	printf "  steps missed: [%s]; other commits blamed: [%s]\n", "@missed", join ' ', grep { !$wanted{$_} && !$creeps{$_} } keys %found;
	printf "  commits of the creep that were steps in another workload: [%s]\n", join ' ', grep { $creeps{$_} } keys %found;
	for my $creep (@{ $result->{creep} })
	{
		printf "  creep in %s since %s: %+.2f%%; commits: %s\n", @$creep{qw(workload tag)}, 100 * ($creep->{instructions_ratio} - 1),
		  join ' ', map { $position{ $_->{first} } . ($creeps{ $position{ $_->{first} } } || $wanted{ $position{ $_->{first} } } ? '' : ' (WRONG)') } @{ $creep->{commits} };
	}
	printf "  broken: [%s]; unresolved: %d\n", join(' ', map { $position{ $_->{id} } } @{ $result->{untested} }), scalar @{ $result->{unresolved} };
	printf "  %d commits were counted, in %.0f s\n", scalar(grep { $_->{counted} } @{ $result->{history} }), sum0(map { $_->{seconds} } @{ $result->{history} });
	return;
}

# The tip is first in the broken stretch, as it would be on some day.
sub run_backlog
{
	my @work = @_;
	make_history();
	must_pgdyno(command($commits[ $MEND - 3 ], @work));
	return judge(pgdyno_json(command($commits[-1], @work)));
}

# Each is the only new commit, and so also pays for the timing against the base.
sub run_daily
{
	my $nop = sub { my ($function) = @_; return sub { add_instructions($function, 1) } };
	my @kinds = (
		'only documents' => sub { edit_documents(0) },
		'a function that few workloads run' => sub { commit('Few', 'src/backend/access/spgist/spginsert.c' => $nop->('spginsert')) },
		'a header that all files include, and a function that all workloads run' => sub {
			commit('All', 'src/backend/tcop/postgres.c' => $nop->('start_xact_command'),
				'src/include/postgres.h' => sub { $_ .= sprintf "\nextern void declared_%d(void);\n", time });
		});
	make_history();
	git(qw(checkout --quiet --detach), $commits[-1]);
	must_pgdyno(command('HEAD'));
	while (my ($name, $make) = splice @kinds, 0, 2)
	{
		my $id = $make->();
		my $start = time;
		my $result = pgdyno_json(command($id));
		my %seconds;
		$seconds{ $_->{label} } += $_->{seconds} // 0 for grep { ($_->{commit} // '') eq $id } entries_of($result->{id});
		printf "  %s: %.0f s, of which %.0f s to build and count, and %.0f s against the base; %d counted, %d skipped\n", $name,
		  time - $start, $seconds{count} // 0, $seconds{level} // 0, @{ $result->{history}[-1] }{qw(counted skipped)};
	}
	return;
}

# The worst case: every workload of the suite is counted on every commit.
sub run_site
{
	my @names = map { $_->{name} } @{ pgdyno_json(qw(workloads --json))->{workloads} };
	my $id = import_journal(commits => 10 * $COMMITS, workloads => \@names, step_every => 40);
	my $dir = temp_dir();
	my $start = time;
	must_pgdyno('report', $id, '-o', "$dir/");
	printf "  %d commits and %d workloads: %.1f s, %d MB\n", 10 * $COMMITS, scalar @names, time - $start, must_run(qw(du -sm), $dir) =~ /^(\d+)/;
	for my $page ('index.html', "workloads/$names[0].html", 'commits/page-1.html', (glob "$dir/mail/*")[0] =~ s{.*/(\w+)\.txt}{commits/$1.html}r)
	{
		for my $width (1100, 390)
		{
			browse("$dir/$page", $width);
			printf "  %.24s at %d pixels: %d kB, loaded in %.0f ms, %d pixels wide\n", $page, $width, (-s "$dir/$page") / 1024,
			  js('performance.getEntriesByType("navigation")[0].duration'), js('document.documentElement.scrollWidth');
		}
	}
	return;
}

sub finished_work
{
	return (store_query(q{SELECT result || ' ' || cell || ' ' || description FROM cell JOIN result ON id = result WHERE kind = 'track'}) =~ /(.+)/g,
		store_query(q{SELECT result || ' ' || cell || ' ' || round || ' ' || side || ' ' || metrics FROM sample}) =~ /(.+)/g,
		map { "$_ " . (stat)[1] } grep { /\/\w{64}$/ && slurp($_) =~ /"profile"/ } glob "$ENV{PGDYNO_HOME}/counts/*");
}

# A count that was repeated would be a new file, and so have another inode.
sub run_kills
{
	make_history();
	new_home();
	my @command = command($commits[30], qw(-w copy-to-csv -w point-read-simple --budget 20s));
	my (%seen, %lost);
	my $kills = 0;
	srand 1;
	for (;;)
	{
		my $job = start($PGDYNO, @command);
		my $deadline = time + 0.3 + rand 6;
		wait_until('the moment has come', sub { $kills == 20 || time > $deadline || !$job->{harness}->pumpable });
		$job->{harness}->signal('KILL') if $kills < 20 && $job->{harness}->pumpable;
		finish($job);
		my %now = map { $_ => 1 } finished_work();
		$lost{$_}++ for grep { !$now{$_} } keys %seen;
		%seen = (%seen, %now);
		last if $job->{status} == 0;
		die $job->{err} if $job->{status} != 137;
		$kills++;
	}
	my $result = pgdyno_json(qw(report --format json));
	my @actions = map { my $entry = $_; map { join ' ', $_, map { $_ // '' } @$entry{qw(label commit repeat)} } $entry->{counts} ? keys %{ $entry->{counts} } : '' } entries_of($result->{id});
	printf "  %d kills; of %d entries, samples and counts, %d were lost or made again; %d actions are there twice\n",
	  $kills, scalar keys %seen, scalar keys %lost, @actions - uniq @actions;
	printf "  results: %s; steps at [%s]\n", store_query(q{SELECT group_concat(kind, ' ') FROM result}), join ' ', map { $position{ $_->{first} } } @{ $result->{changes} };
	return;
}

run_parts(named => sub { run_backlog(@NAMED) }, suite => sub { run_backlog(qw(--budget 15s)) }, daily => \&run_daily, kills => \&run_kills, site => \&run_site);
