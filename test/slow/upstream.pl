# Upstream's regression, isolation and recovery suites, with asserts and tracing.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use DynoTree;
use Test::More;

new_home();

my $settings = "dyno.trace = on\ndyno.count_acquisitions = on\n";

for my $major (@MAJORS)
{
	my $prefix = build_prefix("dyno:$major", '--assert');
	my $tree = temp_dir() . '/tree';
	must_pgdyno('tree', $tree, '--major', $major);

	# That Makefile would drop pg_dyno from the list of modules to install.
	my $makefile = "$tree/src/test/recovery/Makefile";
	spew($makefile, slurp($makefile) =~ s/^EXTRA_INSTALL *=/EXTRA_INSTALL +=/mr);

	# Some machines do not survive processes being stopped.
	my @stopping = grep { slurp($_) =~ /SIGSTOP|['"]STOP['"]/ }
	  glob "$tree/src/test/recovery/t/*.pl";
	is_deeply([ map { s{.*/}{}r } @stopping ], ['019_replslot_limit.pl'],
		"$major: the tests left out are those that the manual lists");
	unlink @stopping;

	compile_tree($tree, $prefix, '--enable-tap-tests');
	for my $suite (qw(regress isolation recovery))
	{
		my $check = upstream_check($tree, "src/test/$suite", $settings, 'PROVE_FLAGS=-j3');
		my ($summary) = $check->{out} =~ /(All \d+ tests passed|Files=\d+, Tests=\d+)/;
		is($check->{status}, 0, "$major: $suite: " . ($summary // 'no summary'))
		  or diag substr($check->{out}, -3000), $check->{err};
	}
}

done_testing();
