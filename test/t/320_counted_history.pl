# bisect and validate with --metric instructions.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoTest;
use Test::More;

my $repo = new_repo();
new_home(cold => 1);
my @work = ('--repo', $repo, '-w', knob_workload(), qw(--metric instructions --json));
local $ENV{PGDYNO_COUNTER} = 'callgrind';

# Commits with the same tree would share a build.
my @commits = (git(qw(rev-parse HEAD)), map { commit("Step $_", 'src/step.c' => $_, knob($_ < 3 ? 100 : 110)) } 1 .. 8);
my $result = pgdyno_json('bisect', @work, '--good', $commits[0], '--bad', $commits[-1]);
is_deeply([ map { "@$_{qw(kind verdict first)}" } @{ $result->{changes} } ], ["step slower $commits[3]"], 'the commit is found');
is_deeply([ map { "$_->{position} $_->{rounds}" } grep { $_->{purpose} eq 'search' } @{ $result->{path} } ],
	[ '4 1', '2 1', '3 1' ], '... by halving, with one count of each commit');
ok((grep { $_->{name} eq 'generate_series_step_int4' } @{ $result->{changes}[0]{counts}{functions} }), '... and so are its functions');

commit('Count less', knob(100));
$result = pgdyno_json('validate', @work, '--expose', build_prefix('stock'), qw(--base git:master~ --tests none --no-counters),
	git(qw(format-patch -1 -o), temp_dir()));
is($result->{verdict}, 'faster', 'validate counts in its sandbox');
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/^The patched server executes fewer instructions.*Its speed was not measured\./,
	'... and its reply claims no speed');

done_testing();
