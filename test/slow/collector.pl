# Releases with a statistics collector report late.  Their counters must still be exact.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

my $PAGES = 20;

new_home();
my $dir = temp_dir();

# With this fill factor, each row has a page to itself.
my $setup = spew("$dir/setup.sql", <<"SQL");
CREATE TABLE wide WITH (fillfactor = 10) AS SELECT repeat('x', 1000) AS filler FROM generate_series(1, $PAGES);
VACUUM FREEZE ANALYZE wide;
SQL
my @work = ('--setup', $setup, '--script', spew("$dir/scan.sql", "SELECT count(*) FROM wide;\n"), qw(--set autovacuum=off --json));

sub per_transaction
{
	my ($side) = @_;
	my $metrics = $side->{metrics};
	return [ map { sprintf '%.3f', $_ / $metrics->{transactions} } @$metrics{qw(buffer_requests rows_read)} ];
}

for my $release (qw(release:13.23 release:14.23))
{
	my @expected = (sprintf '%.3f', $PAGES) x 2;
	my $counted = pgdyno_json('compare', $release, $release, @work, qw(--metric instructions))->{cells}[0];
	is_deeply(per_transaction($counted->{sides}[0]), \@expected, "$release: a count has the scan's buffers and rows");

	my $timed = pgdyno_json('compare', $release, $release, @work, qw(--round 100ms --budget 1ms))->{cells}[0];
	is_deeply(per_transaction($_), \@expected, "$release: so has a timed round, without those of its warm-up") for @{ $timed->{sides} };
}

done_testing();
