# --instrument on a source that our patches were not made for.
use strict;
use warnings FATAL => 'all';

use DynoHooks qw(clone_upstream commit_edits drifted_code own_page_locks views_tell_the_truth);
use DynoReport;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

new_home();
my $repo = clone_upstream();
commit_edits($repo, drifted_code(), own_page_locks(),
	'backend/storage/lmgr/lwlock.c' => sub { s/return "extension";/elog(ERROR, "no such tranche");/ });

# Two hooks lose their places, in the second commit only.
commit_edits($repo,
	'backend/access/heap/heapam.c' => sub { s/\bhot_attrs\b/blocking_attrs/g },
	'backend/storage/ipc/procarray.c' => sub { s/\bProcArrayGroupClearXid\b/ProcArrayClearGroup/g });
my @missing = qw(procarray_event hot_update page_lock);

my $job = pgdyno(qw(compare git:HEAD~ git:HEAD --instrument --json -c), 'SELECT 1', qw(--round 10ms --budget 1ms --repo), $repo);
is($job->{status}, 0, 'two commits are instrumented and compared') or diag $job->{err};
is_deeply([ $job->{err} =~ /leaving out the hook (\w+), which does not fit \w+: in \S+ (\w+)\(\)/g ],
	[qw(procarray_event ProcArrayGroupClearXid hot_update heap_update)], '... and what does not fit is named, with the reason');
my $result = decode_json($job->{out});
my @sides = @{ $result->{cells}[0]{sides} };
is_deeply([ map { [ sort keys %{ $_->{missing_hooks} } ] } @sides ], [ ([ sort @missing ]) x 2 ], '... and is left out on both sides');
ok(defined $sides[0]{metrics}{lwlock_waits} && !exists $sides[0]{metrics}{procarray_wait_seconds}, 'a metric without its hook is absent');
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/hooks are missing from the server.*page_lock, for counting and tracing waits for page locks/, '... and the report warns of it');

my $cluster = views_tell_the_truth('drifted code', $sides[1]{build}{prefix}, @missing);
like(pgdyno(qw(cluster psql), $cluster, qw(-- -c), 'TABLE pg_dyno_lwlocks')->{err}, qr/Page locks are not LWLocks here, so they are not counted/, 'the view of LWLocks says that page locks are not counted');
like(must_pgdyno(qw(trace --seconds 0.1 --locks WALWrite), $cluster) =~ s/\s+/ /gr, qr/lacks pg_dyno's hook page_lock/, '... and so does a trace');
fails_like([ qw(cluster create off --set dyno.hot_updates=off --build), $sides[1]{build}{prefix} ], 2, qr/dyno\.hot_updates.*pg_dyno_hooks/s, 'a setting whose hook is missing');
fails_like([qw(build dyno --leave-out lwlock)], 2, qr/no hook "lwlock".*lwlock_wait/s, 'an unknown hook');

done_testing();
