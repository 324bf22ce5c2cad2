# Whether each command of doc/questions.md finds a slowdown of 10% in the code
# that it is about, and finds none where there is none.
# Usage: make benchmark-work [ARGS="PART..."]
#
# Every comparison that is made is printed, and counts. All the parts together
# take most of an hour, and need the machine to themselves.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoQuestions qw(questions new_user_dir commit_extension tag_extension);
use DynoTest;
use File::Path qw(remove_tree);
use JSON::PP qw(decode_json);
use List::Util qw(first sum0);
use Time::HiRes qw(time);

my $SLOWDOWN = 0.1;
my $ROWS = 300_000;
my $CALIBRATIONS = 4;

# Each setting plant.NAME is the number of spins that a function wastes.
my %sites = (
	scan => [ 'executor/nodeSeqscan.c', 'SeqNext' ],
	index => [ 'access/nbtree/nbtsort.c', '_bt_buildadd' ],
	vacuum => [ 'access/heap/vacuumlazy.c', 'lazy_scan_prune' ],
	plan => [ 'optimizer/plan/planner.c', 'standard_planner' ],
	connect => [ 'utils/init/postinit.c', 'InitPostgres' ],
	scram => [ 'libpq/auth-scram.c', 'scram_init' ],
	ssi => [ 'storage/lmgr/predicate.c', 'GetSerializableTransactionSnapshot' ],
	query => [ 'executor/execMain.c', 'standard_ExecutorEnd' ],
	verify => [ 'storage/page/bufpage.c', 'PageIsVerified' ],
	redo => [ 'access/transam/xlogrecovery.c', 'ApplyWalRecord' ],
	commit => [ 'access/transam/xact.c', 'RecordTransactionCommit' ],
	decode => [ 'replication/logical/decode.c', 'LogicalDecodingProcessRecord' ],
	apply => [ 'replication/logical/worker.c', 'apply_dispatch' ],
	copy => [ 'commands/copyfromparse.c', 'NextCopyFrom' ]);

# A part, the command that it runs, its plant, and an amount that about halves the speed
my @parts = (
	[ queries => qr/--queries/, scan => 30 ],
	[ index => qr/new .*--job create-index/, index => 800 ],
	[ vacuum => qr/--job vacuum/, vacuum => 25_000 ],
	[ planning => qr/planning_ms/, plan => 80_000 ],
	[ connect => qr/--connect$/, connect => 2_000_000 ],
	[ scram => qr/--auth/, scram => 6_000_000 ],
	[ serializable => qr/--max-tries/, ssi => 150_000 ],
	[ rate => qr/--rate/, query => 60_000 ],
	[ memory => qr/peak_memory/, memory => 8_000_000 ],
	[ checksums => qr/--data-checksums/, verify => 4000 ],
	[ recovery => qr/--measure recovery/, redo => 1200 ],
	[ replay => qr/--measure replay/, redo => 1200 ],
	[ standby => qr/--standby/, commit => 120_000 ],
	[ decoding => qr/--measure decoding/, decode => 1000 ],
	[ apply => qr/--measure apply/, apply => 6000 ],
	[ extension => qr/--extension-b/, extension => 30_000 ],
	[ pg_dump => qr/--program/, dump => 600 ],
	[ copy => qr/copy\.sql/, copy => 500 ],
	[ versions => qr/master=/, query => 30_000 ]);

sub statement_first_in
{
	my ($function, $declaration, $statement) = @_;
	return sub {
		s/^(#include "postgres.h"\n)/$1$declaration\n/m && s/^($function\([^;{]*\{.*?\n\n)/$1$statement\n/ms;
	};
}

sub plants_patch
{
	my @names = (sort(keys %sites), 'memory');
	my $define = join q{}, map {
		qq{\tDefineCustomIntVariable("plant.$_", "A planted cost.", NULL, &plant_$_, 0, 0, INT_MAX, PGC_SIGHUP, 0, NULL, NULL, NULL);\n}
	} @names;
	my $variables = join q{}, map { "int plant_$_;\n" } @names;
	my $dump_spin = spin_code('plant_dump');
	return make_patch(
		(map { ("src/backend/$sites{$_}[0]" => statement_first_in($sites{$_}[1], "extern int plant_$_;", spin_code("plant_$_"))) } keys %sites),
		'src/backend/utils/sort/tuplesort.c' =>
		  statement_first_in('tuplesort_begin_common', 'extern int plant_memory;', '(void) palloc0(plant_memory);'),
		'src/backend/postmaster/postmaster.c' => sub {
			s/^(#include "postgres.h"\n)/$1$variables/m && s/^(\tInitializeGUCOptions\(\);\n)/$1$define/m;
		},
		'src/bin/pg_dump/pg_dump.c' => sub {
			my $read = q{int plant_dump = atoi(PQgetvalue(PQexec(GetConnection(fout), "SELECT current_setting('plant.dump', true)"), 0, 0));};
			s/^(dumpTableData_copy\([^;{]*\{.*?\n)\n(.*?PQgetCopyData[^;]*;\n)/$1$read\n\n$2$dump_spin/ms;
		});
}

new_home();
my $stock = build_prefix('stock');
my $plants = build_prefix('stock', '--patch', plants_patch());
my $dir = new_user_dir($ROWS, old => $stock, v1 => $plants, v3 => build_prefix('stock', '--patch', unused_function_patch()));
chdir $dir or die "chdir: $!\n";
must_run(qw(cp -a), $plants, 'new');
my $sample = slurp('new/share/postgresql.conf.sample');
my $BASE_SPINS = 20_000;
commit_extension('myext', 'The first version', $BASE_SPINS);
tag_extension('myext', 'v1');

# The setting is a default of ./new, so that the manual's commands run unchanged.
sub plant
{
	my ($name, $amount) = @_;
	if ($name eq 'extension')
	{
		commit_extension('myext', "With $amount more spins, at " . time, $BASE_SPINS + $amount);
		return tag_extension('myext', 'v2');
	}
	return spew('new/share/postgresql.conf.sample', "${sample}plant.$name = $amount\n");
}

# Returns the ratio of the planted build: of its cell, or its geometric mean.
sub compare
{
	my ($note, @args) = @_;
	my $start = time;
	my $document = pgdyno_json(@args, '--json');
	my @cells = @{ $document->{cells} };
	my $test = $document->{geometric_means}[0] // (first { $_->{label} =~ /^v2: / } @cells) // $cells[0];
	my %verdicts;
	$verdicts{ $_->{verdict} }++ for @cells;
	printf "  %-22s %-12s %.3f (%s), %2d rounds, sd %.1f%%, %.0f s in all%s\n", $note, @{$test}{qw(verdict speed_ratio)},
	  $test->{low} ? sprintf('%.3f to %.3f', @{$test}{qw(low high)}) : 'no interval', $cells[0]{rounds},
	  100 * ($cells[0]{round_sd} // 'nan'), time - $start,
	  @cells > 1 ? '; cells: ' . join(', ', map { "$verdicts{$_} $_" } sort keys %verdicts) : q{};
	return $test->{speed_ratio};
}

# Finds the amount on rounds of its own. A short spin can hide behind other work,
# in the same CPU or in another process, so one proportion does not always do.
sub calibrate
{
	my ($name, $easy, @words) = @_;
	my $wanted = 1 / (1 - $SLOWDOWN) - 1;
	my ($amount, @low, @high) = ($easy, 0, 0);
	for (1 .. $CALIBRATIONS)
	{
		plant($name, $amount);
		my $added = 1 / compare("calibration, $amount", @words) - 1;
		last if abs($added - $wanted) < $wanted / 4;
		@{ $added < $wanted ? \@low : \@high } = ($amount, $added);
		$amount = @high ? sprintf '%.0f', $low[0] + ($high[0] - $low[0]) * ($wanted - $low[1]) / ($high[1] - $low[1]) : 2 * $amount;
	}
	return $amount;
}

sub question
{
	my ($part, $pattern, $name, $easy) = @_;
	my @words = @{ (first { $_->{line} =~ $pattern } questions())->{words} };

	# Several cells share a budget, whose default is more than the two minutes.
	my $has_cells = $part =~ /^(?:queries|versions)$/;
	my @limit = $has_cells ? qw(--budget 110s) : ();
	my $amount = calibrate($name, $easy, @words, '--budget', $has_cells ? '35s' : '15s');
	plant($name, $amount);
	compare("planted, $amount", @words, @limit);
	plant($name, 0);
	compare('unchanged', @words, @limit);
	return;
}

sub interval
{
	my (@values) = @_;
	my $mean = sum0(@values) / @values;

	# Student's t for 95% and nine degrees of freedom
	my $half = 2.262 * sqrt(sum0(map { ($_ - $mean)**2 } @values) / (@values - 1) / @values);
	return ($mean, $mean - $half, $mean + $half);
}

# Ten runs of each driver, in turn. pgbench's figures are read from its own log.
sub agree
{
	my ($metrics, @args) = @_;
	my %values;
	for my $try (1 .. 10)
	{
		for my $driver ($try % 2 ? qw(pgdyno pgbench) : qw(pgbench pgdyno))
		{
			my $cell = pgdyno_json('run', $stock, @args, '--driver', $driver, qw(--pin none --no-relink --round 2s --budget 1ms --json))->{cells}[0];
			push @{ $values{$_}{$driver} }, $cell->{metrics}{$_} / (/^(?:retri|failed|late|skipped)/ ? $cell->{metrics}{transactions} : 1) for @{$metrics};
		}
	}
	for my $metric (@{$metrics})
	{
		my ($ours, $theirs) = map { [ interval(@{ $values{$metric}{$_} }) ] } qw(pgdyno pgbench);
		printf "  %-22s pgdyno %.4g (%.4g to %.4g), pgbench %.4g (%.4g to %.4g): %s\n", $metric, @{$ours}, @{$theirs},
		  $ours->[1] <= $theirs->[2] && $theirs->[1] <= $ours->[2] ? 'they overlap' : 'THEY DIFFER';
	}
	return;
}

sub overhead
{
	remove_tree('many');
	spew("many/$_.sql", "SELECT k % $_, count(*) FROM t WHERE id <= $_ * 10000 GROUP BY 1;\n") for 1 .. 22;
	plant('query', 0);
	my $start = time;
	my $job = pgdyno(qw(compare ./old ./new --setup setup.sql --queries many --budget 3min --json));
	my $took = time - $start;
	my $measured = sum0(map { $_->{rounds} * sum0(map { $_->{metrics}{seconds} } @{ $_->{sides} }) } @{ decode_json($job->{out})->{cells} });
	printf "  the data was loaded %d times; %.1f s in all, of which %.1f s in measured queries; %.1f%% outside them\n",
	  scalar(() = $job->{err} =~ /preparing the data/g), $took, $measured, 100 * (1 - $measured / $took);
	return;
}

run_parts(
	(map { my @part = @{$_}; ($part[0] => sub { question(@part) }) } @parts),
	'pgbench-connect' => sub { agree(['tps'], qw(-w select-only --connect)) },
	'pgbench-rate' => sub { agree([qw(tps mean_ms lag_ms skipped_transactions late_transactions)], qw(-w select-only --rate 4000 --latency-limit 0.4)) },
	'pgbench-tries' => sub {
		agree([qw(tps retries retried_transactions failed_transactions)],
			qw(-w tpcb-like --clients 4 --set default_transaction_isolation=serializable --max-tries 3));
	},
	overhead => \&overhead);
