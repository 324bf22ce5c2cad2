# How much of the server the suite runs, and whether validate and survey find what is planted.
# Usage: make benchmark-suite [ARGS="PART..."]
#
# "plants" takes about an hour. All parts need the machine to themselves.
use strict;
use warnings FATAL => 'all';

use Digest::SHA qw(sha256_hex);
use DynoPlant;
use DynoTest;
use JSON::PP qw(decode_json);
use List::Util qw(first);
use Time::HiRes qw(time);

# Of the draw of functions; it is the year and month in which this was written.
my $SEED = 202_612;
my $PLANTS = 30;
my $FEWEST_CALLS = 1000;
my $LEAST_EFFECT = 0.01;

my $home = new_home();
chdir temp_dir() or die "chdir: $!\n";
my $stock = build_prefix('stock');

sub timed_json
{
	my @args = @_;
	my $start = time;
	my $job = pgdyno(@args, '--json');
	return (decode_json($job->{out} || die "$job->{err}\n"), time - $start);
}

# As a declaration, the code can come first in any function without a warning.
sub insert
{
	my ($path, $function, $code) = @_;
	return make_patch($path => sub { s/^$function\([^;{]*\{\n\K/\tint planted pg_attribute_unused() = ({\n$code\t0; });\n/m });
}

# A first validation fills the caches, and is not timed.
my %is_cached;

sub fill_caches
{
	my ($tests) = @_;
	return $is_cached{$tests} //=
	  must_pgdyno(qw(validate --base stock --budget 1ms --tests), $tests, insert('src/backend/utils/adt/cash.c', 'cash_words', spin_code(1)));
}

sub validate
{
	my ($tests, @args) = @_;
	fill_caches($tests);
	return timed_json(qw(validate --base stock --tests), $tests, @args);
}

# From the counts that validate has cached. The functions are the text symbols of postgres. Clones such as f.isra.0 count as f.
sub coverage
{
	my ($build) = @_;
	my (%files, %ran);
	my @symbols = map { [/^(\w+) [tT] (\w+)/] } grep { /^\w+ [tT] \w/ } split /\n/, must_run('nm', '--defined-only', "$build/bin/postgres");

	# After each address come the places of the functions inlined there, and last the symbol's own.
	my $places = must_run(qw(addr2line --addresses --inlines -e), "$build/bin/postgres", map { $_->[0] } @symbols);
	my %file_at = $places =~ /^0x(\w+)\n(?:(?!0x)(.*)\n?)+/mg;
	$files{ $_->[1] } = $file_at{ $_->[0] } for @symbols;
	for my $path (glob "'$home'/counts/*")
	{
		# JSON::PP would need minutes for the whole of each.
		$ran{$_} = 1 for keys %{ decode_json(slurp($path) =~ /"functions":(\{[^}]*\})/ ? $1 : die "$path has no functions\n") };
	}
	for my $dir (q{}, qw(executor/ optimizer/ access/ storage/))
	{
		my @names = grep { !$dir || $files{$_} =~ m{/src/backend/$dir(?!.*/include/)} } keys %files;
		my $executed = grep { $ran{$_} } @names;
		printf "  %-11s %5d of %5d functions: %.1f%%\n", $dir || 'all', $executed, scalar @names, 100 * $executed / @names;
	}
	return;
}

sub survey
{
	my @args = @_;
	my ($result, $took) = timed_json('survey', @args);
	printf "%s\n\n=> %d workloads in %.0f s\n\n", must_pgdyno('report'), scalar @{ $result->{cells} }, $took;
	return $result;
}

# Times the largest changes again, on rounds that had no part in choosing them.
sub releases
{
	my @sides = ('stock:17', 'stock', '--initdb-arg-a=--data-checksums', '--accept-minor');
	build_prefix('stock:17');
	my $result = survey(@sides);
	my @timed = sort { $a->{speed_ratio} <=> $b->{speed_ratio} } grep { $_->{verdict} =~ /^(?:slower|faster)$/ } @{ $result->{cells} };
	print must_pgdyno('compare', @sides, qw(--round 0.2s --budget 2min), map { ('-w', $_->{workload}{name}) } @timed), "\n";
	return;
}

# Returns [ file, function ] for each that upstream's regression tests call often, in the order of the draw.
sub often_called
{
	must_run(qw(cp -R), "$stock/../source", 'source');
	give_to_ordinary_user(q{.});

	# --enable-coverage would need lcov. The variable alone lets libpq call exit(), as gcov does.
	must_run(as_ordinary_user(qw(env -C source), @{$_})) for [qw(./configure --without-icu CFLAGS=--coverage)], [qw(make -j2 enable_coverage=yes)], [qw(make check enable_coverage=yes)];
	my @found;
	for my $data (split /\n/, must_run(qw(find source/src/backend -name *.gcda)))
	{
		my ($path, $name) = $data =~ m{^source/(.*/([^/]+))\.gcda$};
		my $file = first { $_->{file} eq "$name.c" } @{ decode_json(must_run(qw(gcov --json-format --stdout), $data))->{files} };
		next if !$file || !-e "$stock/../source/$path.c" || grep { -e "source/$path.$_" } qw(y l);
		my $text = slurp("$stock/../source/$path.c");
		push @found, map { [ "$path.c", $_->{name} ] }
		  grep { $_->{execution_count} > $FEWEST_CALLS && $text =~ /^$_->{name}\([^;{]*\{\n/m } @{ $file->{functions} };
	}
	my @drawn = sort { sha256_hex("$SEED @{$a}") cmp sha256_hex("$SEED @{$b}") } @found;
	return @drawn;
}

sub plants
{
	my @functions = often_called();
	my $pointed = 0;
	printf "  %d functions are called over %d times\n", scalar @functions, $FEWEST_CALLS;
	for my $drawn (@functions[ 0 .. $PLANTS - 1 ])
	{
		my ($path, $name) = @{$drawn};
		my $patch = insert($path, $name, spin_code(20_000));

		# Counts point to the function, so the timing is done in full only if they do not.
		my ($result, $took, $function, $effect);
		for my $budget ([qw(--budget 1ms)], [])
		{
			($result, $took) = validate('none', $patch, @{$budget});
			$function = first { $_->{name} eq $name } @{ $result->{coverage}{functions} };
			$effect = $function->{instructions}{effect} // 0;
			last if $effect >= $LEAST_EFFECT;
		}
		$pointed += $effect >= $LEAST_EFFECT;
		print must_pgdyno('report'), "\n" if $effect < $LEAST_EFFECT;
		printf "  %-45s %-13s %+9.1f%% of the instructions of %s, %.0f s\n", $name, $result->{verdict}, 100 * $effect,
		  $function->{instructions}{workload} // 'no workload', $took;
	}
	print "  $pointed of $PLANTS replies show the function adding 1% or more to a workload\n";
	return;
}

# Each gets two instructions that do nothing, so that its code is not identical.
sub null
{
	my %places = (
		'executor/execMain.c' => 'standard_ExecutorStart',
		'executor/nodeHash.c' => 'ExecHashTableCreate',
		'optimizer/plan/planner.c' => 'standard_planner',
		'access/gin/gininsert.c' => 'gininsert',
		'access/nbtree/nbtsearch.c' => '_bt_first',
		'access/heap/heapam.c' => 'heap_update',
		'commands/copyfrom.c' => 'BeginCopyFrom',
		'storage/lmgr/lock.c' => 'LockReleaseAll',
		'utils/sort/tuplesort.c' => 'tuplesort_performsort',
		'utils/adt/jsonpath_exec.c' => 'executeJsonPath');
	for my $path (sort keys %places)
	{
		my ($result, $took) = validate('none', insert("src/backend/$path", $places{$path}, qq{\t__asm__ volatile("nop; nop");\n}));
		printf "  %-25s %-13s %s, %.0f s\n", $places{$path}, $result->{verdict},
		  join(', ', map { sprintf '%s %.3f', $_->{workload}{name}, $_->{speed_ratio} } @{ $result->{cells} }), $took;
	}
	return;
}

sub gin_patch
{
	return insert('src/backend/access/gin/gininsert.c', 'ginEntryInsert', spin_code(2000));
}

# "coverage" must come first, since it takes every count in the cache for the suite's.
run_parts(
	coverage => sub {
		fill_caches('none');
		coverage(build_prefix('dyno'));
	},
	survey => sub {
		survey($stock, build_prefix('stock', '--patch', $_)) for gin_patch(), unused_function_patch();
	},
	releases => \&releases,
	reply => sub {
		my ($result, $took) = validate('standard', gin_patch());
		printf "%s\n\n=> %s, in %.0f s\n\n", must_pgdyno('report'), $result->{verdict}, $took;
	},
	null => \&null,
	plants => \&plants);
