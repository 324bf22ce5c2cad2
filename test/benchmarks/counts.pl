# How right and how quick --metric instructions is.
# Usage: make benchmark-counts [ARGS="PART..."]
#
# Every comparison that is made is printed, and counts. None uses a count that
# another has cached, unless it says so.
use strict;
use warnings FATAL => 'all';

use DynoHistory qw(new_history git commit add_unused_function);
use DynoPlant;
use DynoTest;
use File::Path qw(remove_tree);
use List::Util qw(max);
use Time::HiRes qw(time);

my $TRIES = 20;
my $COMMITS = 120;

my $home = new_home();
my $stock = build_prefix('stock');

# A workload, and a function that it calls once in each transaction
my %plants = (
	read => [ 'select-only', 'access/nbtree/nbtsearch.c', '_bt_first' ],
	write => [ 'simple-update', 'access/heap/heapam.c', 'heap_update' ],
	analytic => [ 'analytic', 'executor/execMain.c', 'standard_ExecutorEnd' ]);

sub count_with_cache
{
	my ($note, @args) = @_;
	my $start = time;
	my $cell = pgdyno_json('compare', @args, qw(--metric instructions --json))->{cells}[0];
	$cell->{took} = time - $start;
	printf "  %-42s %-12s %.1f against %.1f (%+.3f%%), %d repeats, %.1f s\n", "$note: $cell->{label}", $cell->{verdict},
	  @{ $cell->{counts} }{qw(b a)}, 100 * (1 / $cell->{speed_ratio} - 1), @$cell{qw(rounds took)};
	return $cell;
}

sub count
{
	my @args = @_;
	remove_tree("$home/counts");
	return count_with_cache(@args);
}

sub tally
{
	my ($title, @cells) = @_;
	my @times = sort { $a <=> $b } map { $_->{took} } @cells;
	my %count;
	$count{ $_->{verdict} }++ for @cells;
	printf "%s: %s; median %.1f s, longest %.1f s\n", $title, join(', ', map { "$count{$_} $_" } sort keys %count),
	  $times[ $#times / 2 ], max(@times);
	return;
}

# An edit that adds a share of a workload's instructions
sub plant
{
	my ($kind, $share) = @_;
	my ($workload, $file, $function) = @{ $plants{$kind} };

	# Two digits keep the patch the same from run to run, and so its build cached.
	my $added = 0 + sprintf '%.1e', $share * count('calibration', $stock, $stock, '-w', $workload)->{counts}{a};
	return ("src/backend/$file" => sub { add_instructions($function, $added) });
}

sub planted_patch
{
	my ($kind) = @_;
	my $patch = make_patch(plant($kind, 0.002));
	build_prefix('stock', '--patch', $patch);
	return (qw(stock stock --accept-minor --patch-b), $patch, '-w', $plants{$kind}[0]);
}

sub planted
{
	my ($kind) = @_;
	my @args = planted_patch($kind);
	my @cells = map { count($kind, @args) } 1 .. $TRIES;
	tally("0.2% planted in $kind work", @cells);
	printf "the right function and line came first in %d of %d\n",
	  scalar(grep { $_->{name} eq $plants{$kind}[2] && $_->{lines}[0]{text} =~ /\.rept/ } map { $_->{counts}{functions}[0] } @cells), $TRIES;
	return;
}

sub compare_releases
{
	my ($name, $releases, $setup, $query) = @_;
	my $dir = temp_dir();
	my @args = ((map { "release:$_" } @$releases), '--setup', spew("$dir/setup.sql", "$setup\nVACUUM ANALYZE;\n"),
		'--script', spew("$dir/$name.sql", $query), map { ('--set', $_) } qw(jit=off max_parallel_workers_per_gather=0 work_mem=256MB));
	my $counted = count("@$releases", @args);
	my $timed = pgdyno_json('compare', @args, '--json')->{cells}[0];
	printf "%s: %s by counts (%.3g), %s by time (%.3g)\n", $name, map { @$_{qw(verdict speed_ratio)} } $counted, $timed;
	return;
}

run_parts(
	speed => sub {
		my @args = planted_patch('read');
		tally('nothing cached', map { count('nothing cached', @args) } 1 .. 3);
		tally('the base cached', map { count_with_cache('the base cached', @args, '--set-b', "geqo_effort=$_") } 1 .. 3);
	},
	(map { my $kind = $_; ($kind => sub { planted($kind) }) } qw(read write analytic)),
	null => sub {
		my $padded = build_prefix('stock', '--patch', unused_function_patch());
		my @workloads = map { $_->[0] } @plants{qw(read write analytic)};
		tally('no change', map { count($_ % 2 ? 'padded' : 'itself', $stock, $_ % 2 ? $padded : $stock, '-w', $workloads[ $_ % 3 ]) } 1 .. 60);
	},
	bisect => sub {
		my %edit = plant('read', 0.005);
		my $repo = new_history();
		my $position = 78;
		my @commits = (git(qw(rev-parse HEAD)), map { $_ == $position ? commit('Do more', %edit) : add_unused_function($_) } 1 .. $COMMITS);
		remove_tree("$home/counts");
		my $result = pgdyno_json(qw(bisect -w select-only --metric instructions --json --repo), $repo, '--good', $commits[0], '--bad', $commits[-1]);
		printf "0.5%% planted among %d commits: %s; %d rounds in %.0f s; %d builds in %.0f s\n", $COMMITS,
		  join(' ', map { $_->{first} } @{ $result->{changes} }) eq $commits[$position] ? 'found' : 'NOT FOUND',
		  @$result{qw(rounds measuring_seconds builds build_seconds)};
	},

	# Known changes between releases
	releases => sub {
		compare_releases('grouping-sets', [qw(17.10 18.0)],
			'CREATE TABLE orders AS SELECT n AS id, n % 50 AS shop FROM generate_series(1, 100000) AS n; CREATE INDEX ON orders (id);',
			'SELECT x, y, count(*) FROM (SELECT id AS x, shop AS y FROM orders) AS o WHERE x = 777 GROUP BY GROUPING SETS (x, y);');
		my $list = q('{) . join(',', -500 .. -1) . q(}');
		compare_releases('long-lists', [qw(17.4 17.5)],
			'CREATE TABLE edges AS SELECT n AS source, 2 * n AS target FROM generate_series(1, 10000) AS n;',
			"SELECT max(source) FROM edges WHERE source = ANY ($list) OR target = ANY ($list);");
		compare_releases('integer-sort', [qw(14.23 15.2)],
			'CREATE TABLE shuffled AS SELECT n * 7919 % 100003 AS n FROM generate_series(1, 100000) AS n;',
			'SELECT count(*) FROM (SELECT n FROM shuffled ORDER BY n OFFSET 0) AS sorted;');
	},

	# The cost of our own patches, and of pg_dyno
	patches => sub {
		for my $settings (['shared_preload_libraries='], [], ['dyno.trace=on'], [qw(dyno.trace=on compute_query_id=on)], ['dyno.count_acquisitions=on'], ['dyno.time_holds=on'])
		{
			count_with_cache("@$settings @$_[2]", qw(stock dyno --accept-minor -w), @$_, map { ('--set-b', $_) } @$settings)
			  for [qw(select-only --protocol prepared)], [qw(select-only --protocol simple)], [qw(tpcb-like --protocol prepared)];
		}
	});
