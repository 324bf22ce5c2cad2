# Each hook left out in turn, all at once, and the newest series merged into an older release.
use strict;
use warnings FATAL => 'all';

use DynoHooks qw(clone_upstream commit_edits own_page_locks views_tell_the_truth);
use DynoPlant;
use DynoTest;
use Test::More;

new_home();
my @hooks = map { slurp($_) =~ m{^\+\+\+ .*/(\w+)_hooks\.h$}m } glob "'$TOP'/patches/$ALL_MAJORS[0]/*";

sub check
{
	my ($name, $prefix, @missing) = @_;
	push @missing, 'page_lock' if grep { $_ eq 'lwlock_wait' } @missing;
	unlike(slurp("$prefix/../build.log"), qr/warning:/, "$name: it compiles without warnings");
	my $cluster = views_tell_the_truth($name, $prefix, @missing);
	is(pgdyno(qw(trace --seconds 0.1), $cluster)->{status}, 0, "$name: it can be traced");
	must_pgdyno(qw(cluster destroy), $cluster);
	is(pgdyno('run', $prefix, '-c', 'SELECT 1', qw(--round 10ms --budget 1ms))->{status}, 0, "$name: ... and measured");
	return;
}

check("without $_", build_prefix('dyno', "--leave-out=$_"), $_) for @hooks;
check('without any', build_prefix('dyno', map { "--leave-out=$_" } @hooks), @hooks);

# 19 has lost the tranche too. That recompiles nearly everything.
my $repo = clone_upstream();
commit_edits($repo, own_page_locks(),
	'include/storage/lwlock.h' => sub { s/\tLWTRANCHE_BUFFER_CONTENT,\n// },
	'backend/storage/lmgr/lwlock.c' => sub { s/.*LWTRANCHE_BUFFER_CONTENT.*\n// },
	'../configure' => sub { s/^PACKAGE_VERSION='\K[^']*/19devel/m });
my $cluster = views_tell_the_truth('like 19', build_prefix(qw(git:HEAD --instrument --repo), $repo, "--cflags=$ENV{OLDER_CFLAGS}"), 'page_lock');
must_pgdyno(qw(cluster destroy), $cluster);

# A hook that fits both ends of a bisect, but not the commit that it finds
$repo = clone_upstream();
commit_edits($repo,
	'backend/access/heap/heapam.c' => sub { s/\bhot_attrs\b/blocking_attrs/g },
	'backend/executor/execMain.c' => sub { add_instructions('standard_ExecutorEnd', 5000) });
commit_edits($repo, 'backend/access/heap/heapam.c' => sub { s/\bblocking_attrs\b/hot_attrs/g });
my $bisect = pgdyno_json(qw(bisect --json --good HEAD~2 --bad HEAD --instrument --metric instructions -c), 'SELECT 1', '--repo', $repo);
is(store_query(q{SELECT DISTINCT coalesce((SELECT group_concat(key) FROM json_each(description, '$.sides[0].missing_hooks')), 'none') || ' ' ||}
	  . q{ coalesce((SELECT group_concat(key) FROM json_each(description, '$.sides[1].missing_hooks')), 'none')}
	  . q{ FROM cell WHERE description -> '$.pair' IS NOT NULL ORDER BY 1}),
	"hot_update hot_update\nnone none", 'the sides of each pair of a bisect have the same hooks');
is($bisect->{changes}[0]{first}, must_run(qw(git -C), $repo, qw(rev-parse HEAD~)), '... and it finds the commit');

# A year of upstream's real edits, backwards. Without its own series, 17 gets 18's.
build_prefix('dyno:17');
my $data = temp_dir();
must_run(qw(cp -R), (map { "$TOP/$_" } qw(config contrib patches)), $data);
must_run(qw(rm -r), "$data/patches/17", "$data/patches/15");
my $prefix = do { local $ENV{PGDYNO_DATADIR} = $data; must_pgdyno(qw(build git:HEAD --instrument --repo), clone_upstream(17), "--cflags=$ENV{OLDER_CFLAGS}") };
views_tell_the_truth("18's series on 17", $prefix);

done_testing();
