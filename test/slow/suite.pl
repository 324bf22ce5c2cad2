# Every workload of the suite runs on each release that it is for, or is skipped with its reason.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use JSON::PP qw(decode_json);
use List::Util qw(uniq);
use Test::More;

new_home();
my @all = @{ pgdyno_json(qw(workloads --json))->{workloads} };

for my $spec (qw(stock stock:17 release:16.14 stock:15))
{
	my $build = build_prefix($spec);
	for my $area (uniq map { $_->{area} } @all)
	{
		my $job = pgdyno('run', $build, '-w', $area, qw(--round 20ms --budget 1ms --no-relink --json));
		is($job->{status}, 0, "$area runs on $spec") or diag $job->{err};
		my %ran = map { $_->{workload}{name} => 1 } @{ decode_json($job->{out} || '{"cells": []}')->{cells} };
		my @skipped = grep { $_->{area} eq $area && !$ran{ $_->{name} } } @all;
		is_deeply([ map { $_->{name} } grep { ($_->{needs} // q{}) !~ ($spec eq 'stock' ? qr/^a build/ : qr/./) } @skipped ], [], '... and skips none without a reason');
	}
}

done_testing();
