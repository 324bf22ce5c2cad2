# list and report on a store of 10,000 comparisons.
# Usage: make benchmark-store
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Time::HiRes qw(time);

my $home = new_home();
must_pgdyno(qw(compare dyno dyno -w select-only --round 50ms --margin 0 --budget 4s));
store_query(<<'END');
CREATE TEMP TABLE copy AS SELECT printf('20200101-%06d-0000', value) AS new FROM generate_series(2, 10000);
INSERT INTO result SELECT NULL, new, kind, created, status, error, machine, plan, imported FROM copy, result;
INSERT INTO cell SELECT new, cell, description FROM copy, cell;
INSERT INTO sample SELECT NULL, new, cell, round, side, taken, metrics, details FROM copy, sample;
END
printf "%s results with %s samples, in %.0f MB\n", store_query('SELECT count(*) FROM result'), store_query('SELECT count(*) FROM sample'),
  (-s "$home/results.db") / 2**20;

# The copies have no summaries until they have been listed once.
for my $args ([qw(list --all)], ['list'], ['report'], [qw(report 20200101-005000)], [qw(report --format html)], [qw(list --all)])
{
	my $start = time;
	must_pgdyno(@$args);
	printf "  %s: %.2f s\n", "@$args", time - $start;
}
