# Verdicts and figures that must not mislead: totals, our own queries, budgets.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

new_home();
my $dir = temp_dir();
my ($stock, $dyno) = map { build_prefix($_) } qw(stock dyno);
my @one_round = qw(--round 50ms --budget 1ms --json);

sub warnings
{
	my ($result) = @_;
	return { map { @$_{qw(kind text)} } @{ $result->{warnings} } };
}

sub workload
{
	my ($name, $script, $rest) = @_;
	spew("$dir/$name/work.sql", $script);
	spew("$dir/$name/workload.ini", "[workload]\nformat = 1\n$rest\n");
	return ('-w', "$dir/$name");
}

for my $case (
	[ "[metrics]\nTPS = SELECT 1", qr/"tps" is the name of a standard metric.*my_tps/s ],
	[ "[ratios]\nseconds = tps / 2", qr/"seconds" is the name of a standard metric/ ],
	[ "[metrics]\nown = SELECT 1\n[ratios]\nown = tps / 2", qr/"own" is in both/ ])
{
	my ($sections, $message) = @$case;
	fails_like([ 'compare', $stock, $stock, workload('clash', 'SELECT 1;', "scripts = work.sql\n$sections") ],
		2, $message, "the name in $sections" =~ s/\n/ /gr);
}

# New tables leave hint bits to be set in the catalogs that our queries read.
# A job has no warm-up, so with a column it would itself look up the type.
spew("$dir/$_/setup.sql", "SELECT format('CREATE TABLE t%s ()', n) FROM generate_series(1, 300) n \\gexec\n") for qw(idle job);
my @counters = qw(wal_bytes wal_records write_transactions rows_read buffer_requests data_bytes);
for my $work ([ workload('idle', 'SELECT 1;', "scripts = work.sql\nsetup = setup.sql") ],
	[ workload('job', 'SELECT;', "job = work.sql\nsetup = setup.sql") ])
{
	my $cell = pgdyno_json('compare', $stock, $dyno, @$work, '--no-relink', @one_round)->{cells}[0];
	is_deeply({ %{ $_->{metrics} }{@counters} }, { map { $_ => 0 } @counters }, "$cell->{label}: our own queries are not counted")
	  for @{ $cell->{sides} };
}
my $cell = pgdyno_json('run', $dyno, workload('insert', 'INSERT INTO t1 DEFAULT VALUES;', "scripts = work.sql\nsetup = ../idle/setup.sql"),
	qw(--round 1200ms --budget 1ms --json))->{cells}[0];
is_deeply([ @{ $cell->{metrics} }{qw(rows_read write_transactions)} ], [ 0, $cell->{metrics}{transactions} ],
	'an INSERT reads no rows, and its writes are counted');
like($cell->{compiler}, qr/\d+\.\d+/, "the compiler's release is recorded");

my @differing = (workload('rows', "SHOW work_mem;", 'scripts = work.sql'), qw(--set-b work_mem=5MB));
my $job = pgdyno('compare', $stock, $stock, @differing, '--clients', '1,2', @one_round);
my $result = decode_json($job->{out});
like(warnings($result)->{results}, qr/rows, 1 client; rows, 2 clients\.$/, 'every cell with different rows is named');
like($job->{err}, qr/budget .* will be exceeded.*too short for a verdict: that needs 6 rounds.*preparing the data/s,
	'a budget that is too short is told before any work');
like(warnings($result)->{budget}, qr/^The rounds took/, '... and in the result');

pgdyno('compare', $stock, $stock, @differing, @one_round);
like(must_pgdyno('report'), qr/\AToo few rounds for a verdict on rows, 1 client: B ran at \S+x.*only\s+1\s+of\s+the\s+5\s+rounds/s,
	'one round is headlined as too few');

my @counting = workload('count', "SELECT count(*) > 0 FROM generate_series(1, current_setting('default_statistics_target')::int);", 'scripts = work.sql');
$cell = pgdyno_json('compare', $stock, $stock, @counting, qw(--set-b default_statistics_target=10000 --explain), @one_round)->{cells}[0];
is($cell->{verdict}, 'slower', 'a verdict comes before an explanation');

$cell = pgdyno_json('compare', $stock, $stock, @counting, qw(--round 50ms --margin 90 --json))->{cells}[0];
is($cell->{verdict}, 'same', 'no change');
my $observed = reverse((reverse $cell->{observed_transactions}) =~ s/(\d{3})(?=\d)/$1,/gr);
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/In $cell->{rounds} rounds, each side ran at least $observed transactions/,
	'... says how much was observed');

done_testing();
