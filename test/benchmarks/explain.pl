# What --explain says first of known causes, and the cost of a large report.
# Usage: make benchmark-explain [ARGS="PART..."]
#
# A part takes a minute or two, and needs the machine to itself. PAGES=DIR keeps
# each report as HTML.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoReport;
use DynoTest;
use JSON::PP qw(encode_json);
use Time::HiRes qw(time);

new_home();
chdir temp_dir();

sub cause
{
	my ($expected, @args) = @_;
	my $cell = pgdyno_json(qw(compare --explain --json --budget 10s), @args)->{cells}[0];
		must_pgdyno('report', '-o', "$ENV{PAGES}/$cell->{workload}{name}-@{[ time ]}.html") if $ENV{PAGES};
	printf "%s\n\n=> %s\n\n", must_pgdyno('report'), $cell->{explanation}{summary}[0] =~ $expected ? 'right' : 'WRONG';
	return;
}

# Half an hour at each of 21 numbers of clients, made from a moment of each
sub long_scaling_run
{
	must_pgdyno(qw(run dyno -w tpcb-like -D scale=1 --round 100ms --budget 1ms --clients), join ',', 1, map { 4 * $_ } 1 .. 20);
	my $export = exported();
	srand 1;
	for my $sample (map { @{ $_->{samples} } } @{ $export->{pgdyno_result}{cells} })
	{
		my $tps = $sample->{metrics}{tps};
		$sample->{details}{events} = [ map { { event => 'checkpoint', start => 300 * $_ - 100, end => 300 * $_ - 40 } } 1 .. 6 ];
		$sample->{details}{timeline} = [ map {
			my $share = ($_ % 300 >= 200 && $_ % 300 < 260 ? 0.4 : 0.9) + rand 0.2;
			+{ tps => int($tps * $share), mean_ms => 1 / $share, max_ms => 5 + rand 20 / $share**4,
				lock_waits => { map { $_ => rand 100 } qw(WALWrite WALInsert ProcArray BufferContent) } }
		} 0 .. 1799 ];
	}
	return spew('long.json', encode_json($export));
}

run_parts(
	ring => sub { cause(qr/forced into .* WAL flushes/, qw(dyno dyno -w copy-ring --set-b dyno.ring_bulkwrite=256kB)) },
	hot => sub { cause(qr/non-HOT.*index.*WAL/, qw(dyno dyno -w hot-update --set-b dyno.hot_updates=off)) },
	spin => sub {
		cause(qr/in plant_burn/, qw(stock stock -w select-only --set-b plant.query=3000 --patch), burner_patch());
	},
	lock => sub {
		cause(qr/LWLock ProcArray/, qw(dyno dyno -w simple-update --clients 4 --patch-b),
			make_patch('src/backend/storage/ipc/procarray.c' =>
				  sub { s/^ProcArrayEndTransactionInternal\([^;{]*\{.*?\n\n\K/\tpg_usleep(50);\n/ms }));
	},
	plan => sub {
		cause(qr/different plan.*Only B's plan has .*Seq Scan/, qw(release:17.10 release:18.0),
			'--setup', spew('setup.sql', <<'END'), '--script', spew('query.sql', <<'END'));
CREATE TABLE orders AS SELECT n AS id, n % 100 AS shop FROM generate_series(1, 1000000) AS n;
CREATE INDEX ON orders (id);
VACUUM ANALYZE orders;
END
SELECT x, y, count(*) FROM (SELECT id AS x, shop AS y FROM orders) AS o WHERE x = 777 GROUP BY GROUPING SETS (x, y);
END
	},
	itself => sub {
		cause(qr/^Nothing .* from A\.$/, qw(dyno dyno --budget 1ms -w), @$_) for (['select-only'], [qw(tpcb-like --clients 4)]) x 3;
	},
	large => sub {
		must_pgdyno('import', long_scaling_run());
		my $start = time;
		must_pgdyno(qw(report -o long.html));
		printf "=> %.1f MB of HTML in %.1f s\n\n", (-s 'long.html') / 1e6, time - $start;
	});
