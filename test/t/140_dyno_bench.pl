# contrib/dyno_bench: in the tree, by PGXS, and as a workload.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

new_home();

my $latest = 'run = (SELECT max(run) FROM dyno_bench.runs)';
my $workers = "FROM pg_stat_activity WHERE backend_type = 'dyno_bench worker'";
my $tiny = "scaling('{snapshot}', '{1}', operations => 1, rounds => 1)";

sub latest
{
	my ($c, $columns, $from) = @_;
	return sql($c, "SELECT $columns FROM dyno_bench.$from WHERE $latest"
		  . ($from eq 'samples' ? ' ORDER BY sample' : '')) =~ s/\n/ /gr;
}

sub attempt
{
	my ($c, @statements) = @_;
	return pgdyno('cluster', 'psql', $c, '--', '-Atq', map { ('-c', $_) } @statements);
}

# Tables other than the extension's own two, workers, and stored runs
sub remains
{
	my ($c) = @_;
	return sql($c, "SELECT count(*) - 2, (SELECT count(*) $workers),"
		  . ' (SELECT count(*) FROM dyno_bench.runs)'
		  . " FROM pg_tables WHERE schemaname = 'dyno_bench'");
}

sub await_sql
{
	my ($c, $query) = @_;
	wait_until($query, sub { attempt($c, $query)->{out} eq "t\n" });
	return;
}

# Starts a statement that does not end by itself, and waits until it is at work.
sub start_endless
{
	my ($c, $statement, $condition) = @_;
	my $job = start($PGDYNO, 'cluster', 'psql', $c, '--', '-Atq',
		'-c', 'SELECT pg_backend_pid()', '-c', $statement,
		'-c', "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'");
	wait_until('the caller has a pid', sub { $job->{out} =~ /\n/ });
	($job->{pid}, $job->{out}) = split /\n/, $job->{out}, 2;
	await_sql($c, $condition);
	return $job;
}

sub test_figures
{
	my ($c) = @_;

	like(attempt($c, 'SET dyno.ring_bulkwrite = 512',
			'CALL dyno_bench.copy_ring(rows => 1, rounds => 1)')->{err},
		qr/leaving out the ring of 64MB/, "$c: a ring that cannot be had is left out");
	is(sql($c, 'SET dyno.ring_bulkwrite = 512',
			"CALL dyno_bench.copy_ring('{256kB, 16384, 0, none}', 50001, 2)",
			'SHOW dyno.ring_bulkwrite'),
		'512kB', "$c: the session keeps its settings");
	is(latest($c, 'variant, operations', 'samples'),
		join(' ', map { "$_|50001" } qw(256kB 16MB none none 16MB 256kB)),
		"$c: every row is loaded, and the second round goes backwards");
	is( latest($c, 'variant, forced_wal_flushes > 0, published_ratio, published,'
			  . ' wal_bytes_per_operation > 80', 'results'),
		'256kB|t|0.81|50.435-51.944 s|t 16MB|f|1.00|41.318-42.118 s|t'
		  . ' none|f|1.01|39.266-43.269 s|t',
		"$c: only the small ring forces flushes, and all loads are logged");

	# One worker, so that only the caller could keep rows from being pruned
	my $hot = 'hot_update(workers => 1, scale => 1, transactions => 1500, rounds => 1';
	sql($c, "CALL dyno_bench.$hot)");
	is(latest($c, 'variant, operations, updates, hot_updates > 3000, hot_updates = 0', 'samples'),
		'hot|1500|4503|t|f no_hot|1500|4503|f|t no_hot_no_pruning|1500|4503|f|t',
		"$c: only one variant has HOT updates");
	my ($pruned, undef, $unpruned) = split / /, latest($c, 'table_growth_bytes', 'samples');

	# Unpruned, the 3000 old tellers and branches take 14 pages.
	cmp_ok($unpruned - $pruned, '>=', 12 * 8192, "$c: pages are pruned meanwhile");
	sql($c, 'SET default_transaction_isolation = serializable',
		"DO \$\$ DECLARE n int; BEGIN FOR n IN SELECT 1 FROM pg_am LIMIT 1 LOOP"
		  . " CALL dyno_bench.$hot, variants => '{hot}'); END LOOP; END \$\$");
	cmp_ok($unpruned - latest($c, 'table_growth_bytes', 'samples'),
		'>=', 12 * 8192, "$c: ... also under a caller's loop over a query");

	sql($c, "CALL dyno_bench.scaling(workers => '{1, 3}', operations => 500, rounds => 1)");
	is(latest($c, 'variant, operations', 'samples'),
		join(' ', map { "$_|500 $_|1500" }
			  qw(select_only snapshot wal_insert buffer_lookup relation_size)),
		"$c: every worker does its share of every path");
	is(sql($c, "SELECT DISTINCT variant FROM dyno_bench.results WHERE $latest"
			  . ' AND wal_bytes_per_operation > 30'),
		'wal_insert', "$c: one path writes WAL");
	is(latest($c, 'cpus', 'runs'), must_run('nproc'), "$c: the CPUs are counted");
	is(remains($c), '0|0|5', "$c: finished tests leave only results");
	return;
}

sub test_interruptions
{
	my ($c) = @_;
	my $before = remains($c);
	my $updates = "CALL dyno_bench.hot_update('{hot}', 2, 1, seconds => 86400)";
	my $updating = 'SELECT count(*) > 10 FROM dyno_bench.scratch_history';
	my $ends = sub {
		my ($job, $action, $pattern, $name) = @_;
		sql($c, $action =~ s/CALLER/$job->{pid}/r);
		like(finish($job)->{err}, $pattern, "$c: $name");
		await_sql($c, "SELECT count(*) = 0 FROM pg_stat_get_activity($job->{pid})");
		is(remains($c), $before, "$c: ... leaving no tables, workers or results");
	};

	my $job = start_endless($c, $updates, $updating);
	is(sql($c, "SELECT backend_xmin, backend_xid FROM pg_stat_get_activity($job->{pid})"),
		'|', "$c: the caller holds no snapshot");
	like(attempt($c, "CALL dyno_bench.$tiny")->{err}, qr/another test/,
		"$c: one test at a time");
	$ends->($job, 'SELECT pg_cancel_backend(CALLER)', qr/canceling statement/, 'cancelled');
	is($job->{out}, "0\n", "$c: ... and the session goes on, without the lock");

	$ends->(start_endless($c, "DO \$\$ BEGIN $updates; END \$\$", $updating),
		'SELECT pg_terminate_backend(CALLER)', qr/terminating connection/, 'terminated');
	$ends->(start_endless($c, $updates, $updating),
		"SELECT pg_terminate_backend(min(pid)) $workers",
		qr/worker \d failed: terminating/, 'a worker is terminated');
	$ends->(start_endless($c, $updates, $updating),
		'DELETE FROM dyno_bench.scratch_branches',
		qr/worker \d failed: a row .* is missing/, 'a worker has an error');
	$ends->(
		start_endless($c,
			"DO \$\$ BEGIN CALL dyno_bench.copy_ring('{1MB}', 10000000000); END \$\$",
			'SELECT tuples_processed > 0 FROM pg_stat_progress_copy'),
		'SELECT pg_cancel_backend(CALLER)', qr/canceling statement/, 'a load is cancelled');

	like(attempt($c, "CALL dyno_bench.scaling('{snapshot}', '{1, 8}', operations => 1)")->{err},
		qr/too few background worker slots for 8 workers.*Only 7 of/s, "$c: slots run out");
	is(remains($c), $before, "$c: ... leaving nothing");
	return;
}

for my $major (@MAJORS)
{
	my $c = create_cluster("b$major", "dyno:$major", 'autovacuum=off', 'fsync=off',
		'wal_writer_delay=10s', 'wal_writer_flush_after=1GB', 'wal_buffers=16MB');
	test_figures($c);
	test_interruptions($c);
}

# The rest is the same on every major.
my $c = "b$MAJORS[0]";

for (
	[ [ 'BEGIN', "CALL dyno_bench.$tiny" ], qr/inside a transaction block/ ],
	[ ["DO \$\$ BEGIN CALL dyno_bench.$tiny; EXCEPTION WHEN no_data_found THEN END \$\$"],
		qr/inside a transaction block/ ],
	[ [ 'CREATE ROLE plain', 'GRANT USAGE ON SCHEMA dyno_bench TO plain',
			'GRANT ALL ON ALL PROCEDURES IN SCHEMA dyno_bench TO plain', 'SET ROLE plain',
			"CALL dyno_bench.$tiny" ], qr/only a superuser/ ],
	[ [ 'CREATE ROLE absent SUPERUSER NOLOGIN', 'SET ROLE absent', "CALL dyno_bench.$tiny" ],
		qr/worker 1 failed: role "absent" is not permitted to log in/ ],
	[ [ 'CREATE DATABASE other', '\c other', 'CREATE SCHEMA dyno_bench AUTHORIZATION plain',
			'CREATE EXTENSION dyno_bench' ], qr/must belong to a superuser/ ],
	map { [ ["CALL dyno_bench.$_->[0]"], $_->[1] ] } (
		[ "scaling('{lseek}')", qr/Choose from: select_only, / ],
		[ "scaling('{}')", qr/"paths" must not be empty/ ],
		[ "scaling(workers => '{1, 0}')", qr/"workers" must be at least 1/ ],
		[ "scaling(seconds => 'NaN')", qr/"seconds" must be from/ ],
		[ 'hot_update(workers => 9)', qr/too few background worker slots.*has 8/s ],
		[ 'hot_update(scale => 30000)', qr/"scale" must be at most/ ],
		[ 'copy_ring(rounds => NULL)', qr/"rounds" must not be null/ ],
		[ "copy_ring('{12kB}')", qr/multiple of 8 kB/ ],
		[ "copy_ring('{1GB}')", qr/over an eighth/ ]))
{
	my ($statements, $pattern) = @$_;
	like(attempt($c, @$statements)->{err}, $pattern, "refused: $statements->[-1]");
}

# Each path is the one that it names, and sees what the session has SET.
my $snapshots = 'SELECT sum(acquisitions) FROM pg_dyno_procarray';
my $mappings = "SELECT sum(acquisitions) FROM pg_dyno_lwlocks WHERE lock = 'BufferMapping'";
my $managers = "SELECT sum(acquisitions) FROM pg_dyno_lwlocks WHERE lock = 'LockManager'";
sql($c, 'ALTER SYSTEM SET dyno.count_acquisitions = on', 'SELECT pg_reload_conf()');
for ([ 'snapshot', 500000, $snapshots ], [ 'buffer_lookup', 500000, $mappings ],
	[ 'select_only', 20000, $managers, 'SET dyno.fast_path_locks = off' ])
{
	my ($path, $count, $query, @set) = @$_;
	my $call = "CALL dyno_bench.scaling('{$path}', '{1}', rounds => 1, operations =>";
	my ($least, $most) = map {
		sql($c, @set, 'SELECT FROM pg_dyno_reset()', "$call $_)", $query) =~ s/.*\n//sr
	} 1, 2 * $count;
	cmp_ok($most - $least, '>', $count, "$path takes its lock @set");
}

# The view's arithmetic, on figures that are known
sql($c, "INSERT INTO dyno_bench.runs VALUES (1000, 'scaling', '{}', now(), '', 2)",
	"INSERT INTO dyno_bench.samples SELECT 1000, row_number() OVER (), r, 'select_only',"
	  . ' w, n, 2, 0 FROM (VALUES (1, 1, 100), (1, 2, 200), (1, 64, 400), (2, 1, 200),'
	  . ' (2, 2, 300), (2, 64, 800), (3, 1, 400), (3, 2, 720), (3, 64, 1600)) v (r, w, n)');
is( latest($c, 'workers, oversubscribed, per_second, spread_percent, ratio, published_ratio',
		'results'),
	'1|f|100.0|150.0|1.00|1.00 2|f|150.0|173.3|1.80|1.79 64|t|400.0|150.0|4.00|63.26',
	'medians, ratios within rounds, and more workers than CPUs');
sql($c, 'DELETE FROM dyno_bench.runs');

sql($c, 'CREATE TABLE dyno_bench.scratch_mine ()');
my $job = start_endless($c, "CALL dyno_bench.scaling('{snapshot}', '{1}', seconds => 86400)",
	"SELECT count(*) = 1 $workers");
must_pgdyno('cluster', $_, $c) for qw(stop start);
finish($job);
is(remains($c), '1|0|0', "a shutdown leaves only the user's own table");

# Without pg_dyno. One stock build is enough to show that no patch is needed.
for my $spec ('stock', map { "dyno:$_" } @MAJORS[ 1 .. $#MAJORS ])
{
	my $dir = temp_dir();
	must_run('cp', '-R', build_prefix($spec), "$dir/prefix");
	must_run('cp', '-R', "$TOP/contrib/dyno_bench", "$dir/source");
	must_run('make', '-C', "$dir/source", qw(-j2 USE_PGXS=1 COPT=-O0),
		"PG_CONFIG=$dir/prefix/bin/pg_config", $_) for qw(clean install);

	$c = create_cluster($spec =~ s/://r, "$dir/prefix", 'fsync=off',
		'shared_preload_libraries=');
	my @ignored = map { "SET dyno.$_ = 0" } qw(hot_updates page_pruning ring_bulkwrite);
	$job = attempt($c, @ignored,
		map { "CALL dyno_bench.$_" } 'copy_ring(rows => 1000, rounds => 1)',
		'hot_update(scale => 1, seconds => 0.01, rounds => 1)', $tiny,
		"copy_ring('{1MB}')", "hot_update('{no_hot}')");
	is(join(' ', $job->{err} =~ /^(\w+): .* needs? pg_dyno$/mg),
		'NOTICE NOTICE ERROR ERROR', "$spec: what needs the patches says so");
	is(sql($c, 'SELECT variant, per_second > 0, forced_wal_flushes FROM dyno_bench.results'),
		"16MB|t|\nhot|t|\nsnapshot|t|", "$spec: the rest is measured");
}

my $cell = pgdyno_json('run', build_prefix('dyno'),
	qw(-w in-server-scaling -D path=snapshot -D workers=3 -D operations=100 --budget 1s --json)
)->{cells}[0];
is($cell->{metrics}{workers}, 3, 'pgdyno runs a procedure as a workload');
cmp_ok($cell->{metrics}{operations_per_second}, '>', 0, '... and reads its results');

done_testing();
