# Each ring setting, as seen in the buffer cache and in pg_dyno_rings.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

new_home();

sub cached
{
	my ($table) = @_;
	return "SELECT count(*) FROM pg_buffercache WHERE relforknumber = 0"
	  . " AND relfilenode = pg_relation_filenode('$table');";
}

sub counter
{
	my ($ring, $columns) = @_;
	return "SELECT $columns FROM pg_dyno_rings WHERE ring = '$ring';";
}

for my $major (@MAJORS)
{
	my $c = create_cluster("r$major", "dyno:$major", 'shared_buffers=64MB',
		'autovacuum=off', 'max_parallel_workers_per_gather=0',
		'wal_writer_delay=10s', 'wal_buffers=16MB', 'bgwriter_lru_maxpages=0');

	# Runs statements on an empty cache with zeroed counters.
	my $cold = sub {
		must_pgdyno('cluster', $_, $c) for qw(stop start);
		return sql($c, @_) =~ s/.*\n//sr;
	};

	# One row a page; "big" is over a quarter of the cache, "small" under.
	my $rows = "SELECT g, repeat('x', 900) FROM generate_series(1, 3000) g";
	my $layout = '(n int, pad text) WITH (fillfactor = 10)';
	sql($c, 'CREATE EXTENSION pg_buffercache',
		(map { "CREATE TABLE $_ $layout" } qw(big small loaded)),
		"INSERT INTO big $rows", "INSERT INTO small $rows LIMIT 1000",
		"DO \$\$ BEGIN EXECUTE format('COPY big TO %L', "
		  . "current_setting('data_directory') || '/rows'); END \$\$",
		'VACUUM FREEZE');

	my %work = (
		bulkread => [ 'big', 'SELECT count(*) FROM big' ],
		bulkwrite => [ 'loaded', 'TRUNCATE loaded', "COPY loaded FROM 'rows'" ],
		vacuum => [ 'big', 'VACUUM (DISABLE_PAGE_SKIPPING) big' ]);
	for my $ring (sort keys %work)
	{
		my ($table, @work) = @{ $work{$ring} };
		my $stock = sql($c, counter($ring, 'effective_bytes / 8192'));
		for ([ '1MB', 128 ], [ '4MB', 512 ], [ '32MB', 1024 ], [ -1, $stock ], [ 0, 3000 ])
		{
			my ($size, $buffers) = @$_;
			my $found = $cold->("SET dyno.ring_$ring = '$size'", @work, cached($table));

			# COPY extends a table by up to 64 pages ahead of need.
			ok(abs($found - $buffers) <= ($ring eq 'bulkwrite' ? 64 : 2),
				"$major: $ring ring of $size holds $buffers buffers")
			  or diag "found $found";
		}
	}

	my $job = pgdyno('cluster', 'psql', $c, '--', '-Atq', '-c',
		"SET dyno.ring_bulkwrite = '32MB'", '-c',
		counter('bulkwrite', 'requested_bytes >> 20, effective_bytes >> 20, capped'));
	is($job->{out}, "32|8|t\n", "$major: a capped ring is shown as capped");
	like($job->{err}, qr/will be cut to 8192 kB/, "$major: ... with a warning");

	my @small_ring = ("SET dyno.ring_bulkread = '1MB'");
	is($cold->(@small_ring, 'SELECT count(*) FROM small', cached('small')),
		1000, "$major: a small table is scanned without a ring");
	is( $cold->(@small_ring, "SET dyno.ring_scan_threshold = '4MB'",
			'SELECT count(*) FROM small', cached('small')),
		128, "$major: a lower threshold gives it one");
	is( $cold->(@small_ring, "SET dyno.ring_scan_threshold = '1GB'",
			'SELECT count(*) FROM big', cached('big')),
		3000, "$major: a higher one takes the large table's away");
	is( $cold->(@small_ring, 'SET dyno.ring_scan_threshold = 0', 'BEGIN',
			'DECLARE c SCROLL CURSOR FOR TABLE small', 'MOVE 500 c',
			"SET dyno.ring_scan_threshold = '1GB'", 'MOVE ABSOLUTE 0 c',
			'MOVE ALL c', cached('small')) < 300,
		1, "$major: a rescan keeps the ring that it has");

	is( $cold->(@small_ring, 'SELECT count(*) FROM big',
			counter('bulkread', 'buffers_reused, buffers_written, wal_flushes')),
		(3000 - 128) . '|0|0', "$major: a clean scan only reuses");
	cmp_ok($cold->(@small_ring, 'BEGIN', 'UPDATE big SET n = n', 'ROLLBACK',
			counter('bulkread', 'buffers_rejected')),
		'>', 1000, "$major: a scan that dirties pages rejects them");

	my @load = ("SET dyno.ring_bulkwrite = '1MB'", 'TRUNCATE loaded',
		"COPY loaded FROM 'rows'");
	$cold->(@load);
	my ($written, $flushes, $time) = split /\|/,
	  sql($c, counter('bulkwrite', 'buffers_written, wal_flushes, wal_flush_time'));
	cmp_ok($written, '>', 2500, "$major: a load's writes outlive its backend");
	ok($flushes >= 10 && $flushes < $written && $time > 0,
		"$major: ... and some forced a flush") or diag "$flushes in $time ms";
	is(sql($c, 'SELECT FROM pg_dyno_reset()', counter('bulkwrite', 'buffers_written')),
		0, "$major: reset");
	sql($c, 'ALTER TABLE loaded SET UNLOGGED');
	is($cold->(@load, counter('bulkwrite', 'buffers_written > 2500, wal_flushes')),
		't|0', "$major: an unlogged load forces none");

	next if $major < 16;
	my @limits = ("SET vacuum_buffer_usage_limit = '512kB'");
	is($cold->(@limits, 'VACUUM (DISABLE_PAGE_SKIPPING) small', cached('small')),
		64, "$major: at -1, vacuum_buffer_usage_limit applies");
	push @limits, "SET dyno.ring_vacuum = '1MB'";
	is($cold->(@limits, 'VACUUM (DISABLE_PAGE_SKIPPING) small', cached('small')),
		128, "$major: dyno.ring_vacuum comes before it");
	is( $cold->(@limits,
			"VACUUM (DISABLE_PAGE_SKIPPING, BUFFER_USAGE_LIMIT '2MB') small",
			cached('small')),
		256, "$major: BUFFER_USAGE_LIMIT comes before both");
}

done_testing();
