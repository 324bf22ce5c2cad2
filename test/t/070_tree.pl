# pgdyno tree, the way back to patches/, and upstream's tests on the fork.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use DynoTree;
use Test::More;

new_home();

fails_like([ 'tree', $TOP ], 2, qr/not an empty directory/, 'an occupied directory');

for my $major (@ALL_MAJORS)
{
	my $tree = temp_dir() . '/tree';

	# A commit would otherwise start a repacking that outlives the test.
	my @git = (qw(git -c gc.auto=0 -c user.name=test -c user.email=test@localhost -C), $tree);
	my @patches = glob "'$TOP'/patches/$major/*.patch";

	must_pgdyno('tree', $tree, '--major', $major, '--accept-minor');
	my @subjects = split /\n/, must_run(@git, qw(log --reverse --format=%s));
	like($subjects[0], qr/^PostgreSQL $major\./, "$major: upstream comes first");
	is(scalar @subjects, @patches + 2, "$major: then each patch, and the modules");

	my $added = () = join('', map { slurp($_) } @patches) =~ /^\+(?!\+\+ )/mg;
	cmp_ok($added, '<', 600, "$major: the core patches stay thin");

	# Any may be left out, so none may have another's lines for its context.
	{
		local $ENV{GIT_INDEX_FILE} = temp_dir() . '/index';
		must_run(@git, qw(read-tree upstream));
		is_deeply([ grep { run(@git, qw(apply --cached --check), $_)->{status} != 0 } @patches ], [], "$major: each patch applies alone");
	}

	# Into a copy of the project
	my $copy = temp_dir();
	my @update = ("$TOP/config/update-patches", $copy, $tree);
	must_run('cp', '-R', "$TOP/patches", "$TOP/contrib", $copy);
	must_run(@update);
	is(run('diff', '-r', '-I', '^index ', "$TOP/$_", "$copy/$_")->{out}, '',
		"$major: an unchanged tree gives the same $_/")
	  for qw(patches contrib);

	spew("$tree/$_", slurp("$tree/$_") . "# edited\n")
	  for qw(HISTORY contrib/pg_dyno/Makefile);
	like(run(@update)->{err}, qr/not committed/, "$major: loose edits are refused");
	must_run(@git, qw(commit -qam Edit));
	must_run(@update);
	my $patch = slurp((glob "$copy/patches/$major/*-Edit.patch")[0]);
	ok($patch =~ /HISTORY/ && $patch !~ /pg_dyno/, "$major: core edits become a patch");
	like(slurp("$copy/contrib/pg_dyno/Makefile"), qr/# edited/,
		"$major: a module's edits come back as files");

	# "make check-slow" does this for every major.
	next if $major != $ALL_MAJORS[0];
	my $prefix = build_prefix("dyno:$major");
	compile_tree($tree, $prefix);
	my $check = upstream_check($tree, '.', '');
	like($check->{out}, qr/All \d+ tests passed/,
		"$major: upstream's make check passes with pg_dyno loaded")
	  or diag $check->{err};
}

done_testing();
