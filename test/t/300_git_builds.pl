# git:REV builds: what they reuse, what they leave alone, and what they refuse.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoTest;
use Test::More;

my $repo = new_repo();
my $home = new_home(cold => 1, path => temp_dir() . '/with space');

sub build
{
	my $job = pgdyno('build', "git:$_[0]", '--repo', $repo, @_[ 1 .. $#_ ]);
	chomp($job->{prefix} = $job->{out});
	($job->{knob}) = slurp("$job->{prefix}/share/postgresql.conf.sample") =~ /(\d+)\n\z/ if $job->{status} == 0;
	return $job;
}

# git renews the time of a borrowed object that it would have written.
sub state_of_repo
{
	return must_run('find', $repo, qw(-type f -printf), '%p %s %T@\n') =~ s{(/objects/.*) \S+$}{$1}mgr;
}

my $start = git(qw(rev-parse HEAD));
my $edit = commit('Edit', knob(200));
my $docs = commit('Documents', 'doc/page.sgml' => 'x', 'src/test/regress/sql/new.sql' => 'x');
my $broken = commit('Break', 'knob.c' => "not C\n");
my $added = commit('Add a file', knob(300), 'src/new.c' => '');
spew("$repo/knob.c", (knob(400))[1]);
my $before = state_of_repo();

like(build($start)->{err}, qr/from clean/, 'the first build is clean');
my $job = build($edit);
like($job->{err}, qr/incrementally/, 'an edit is built incrementally');
is($job->{knob}, 200, '... and takes effect');
is(build($docs)->{prefix}, $job->{prefix}, 'documents and tests need no build');
like(build($broken)->{err}, qr/knob\.c:1:\d+: error/, 'a commit that does not compile');
$job = build($added);
is($job->{knob}, 300, '... and the next is built');
is(build('.')->{knob}, 400, 'git:. is the work tree as it stands');

my $patch = spew(temp_dir() . '/knob.patch', git('diff', $start, $edit) . "\n");
is(build($start, '--patch', $patch)->{prefix}, build($edit)->{prefix}, '--patch gives the same source, and build');
like(build($added, '--patch', $patch)->{err}, qr/could not apply/, '... or says that it does not apply');
is(state_of_repo(), $before, "the user's repository is untouched");

{
	local $ENV{PGDYNO_CACHE_MB} = 0;
	my $kept = () = glob "'$home'/builds/git-*/install";
	my @measure = ('--repo', $repo, '-w', knob_workload(), qw(--round 10ms --budget 1ms));
	must_pgdyno('compare', (map { 'git:' . commit('Edit', knob($_)) } 500, 600), @measure);
	is(scalar(() = glob "'$home'/builds/git-*/install"), $kept + 2, 'builds in use are not evicted');
	build($start);
	is(scalar(() = glob "'$home'/builds/git-*/install"), $kept, '... others are, but for those that were asked for');
}

# Here the server is a copy of the stock one, with a mark at its end.
sub marked_server
{
	return map { slurp("$_->{prefix}/bin/postgres") =~ /mark (\d)\z/ } @_;
}
commit('Make the server', 'src/backend/mark.c' => 'mark 1', Makefile => slurp("$repo/Makefile") . <<"END");
	cp src/backend/postgres '\$(to)/bin'
world-bin: src/backend/postgres
src/backend/postgres: src/backend/mark.c
	strip -o \$@ '@{[ build_prefix('stock') ]}/bin/postgres'
	cat \$< >>\$@
END
my @builds = (build('HEAD'), build(commit('Edit the server', 'src/backend/mark.c' => 'mark 2')),
	build(commit('Edit more', 'src/backend/mark.c' => 'mark 3', knob(700))));
is_deeply([ marked_server(@builds) ], [ 1, 2, 3 ], 'each build keeps its own server');
is_deeply([ map { (stat "$_->{prefix}/bin/initdb")[3] } @builds[ 0, 1 ] ], [ 2, 2 ], '... and shares the rest if nothing else changed');
is($builds[2]{knob}, 700, '... but not otherwise');

# A repository made of a tarball before 17 has generated files, which make rewrites.
commit('Generate the knob', '.gitignore' => "knob\nknob.o\ngram.c\n", 'src/backend/parser/gram.y' => (knob(800))[1],
	Makefile => slurp("$repo/Makefile") =~ s/^knob: knob.c\n\tcc -c knob.c/knob: src\/backend\/parser\/gram.c\n\tcc -c \$< -o knob.o/mr . "%.c: %.y\n\tcp \$< \$@\n");
spew("$repo/src/backend/parser/gram.c", (knob(800))[1]);
git(qw(add --force src/backend/parser/gram.c));
is_deeply([ map { build(commit('Edit', @$_))->{knob} } [ 'src/backend/parser/gram.y' => (knob(900))[1] ], [ 'src/new.c' => 'x' ] ], [ 900, 900 ],
	'a generated file in the repository never hides an edit of its source');

git(qw(update-index --assume-unchanged src/backend/parser/gram.y));
spew("$repo/src/backend/parser/gram.y", (knob(950))[1]);
is(build('.')->{knob}, 950, 'git:. has an edit that git was told to overlook');
git(qw(update-index --no-assume-unchanged src/backend/parser/gram.y));
git(qw(reset --quiet --hard));

my $old = commit('An old major', configure => "#!/bin/sh\nPACKAGE_VERSION='12.4'\n");
git(qw(reset --quiet --hard HEAD^));

git(qw(checkout --quiet --orphan other));
my $orphan = commit('Unrelated');
my $foreign = commit('Not PostgreSQL', 'src/include/postgres.h' => undef);
my $fresh = new_home(cold => 1);
my @bisect = (qw(bisect -w select-only --repo), $repo);
fails_like([ @bisect, qw(--good nosuch --bad master) ], 2, qr/no commit "nosuch"/, 'an unknown revision');
fails_like([ @bisect, '--good', $orphan, qw(--bad master) ], 2, qr/unrelated/, 'unrelated ends');
fails_like([ @bisect, qw(--good master --bad), $start ], 2, qr/must be newer/, 'ends the wrong way round');
fails_like([ @bisect, '--good', $orphan, '--bad', $foreign ], 2, qr/is not PostgreSQL/, 'another project');
fails_like([ @bisect, '--good', $start, qw(--bad master -- nosuch) ], 2, qr/no commit .* changes "nosuch"/, 'a wrong path');
fails_like([ @bisect, '--good', $start, qw(--bad master --instrument) ], 2, qr/could not apply/, 'our patches do not fit');
fails_like([ @bisect, '--good', $start, '--bad', $old ], 2, qr/PostgreSQL 12; pgdyno needs 13/, 'too old a major');
fails_like([ @bisect, '--repo', temp_dir(), qw(--good a --bad b) ], 2, qr/not in a git repository/, 'no repository');
ok(!-e "$fresh/builds", 'all of these before anything is built');

done_testing();
