# Extensions: what is built, and what is left untouched.
use strict;
use warnings FATAL => 'all';

use DynoQuestions qw(new_extension commit_extension);
use DynoRepo;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

my $home = new_home();
my $stock = build_prefix('stock');
chdir temp_dir() or die "chdir: $!\n";
my @once = qw(--no-relink --round 20ms --budget 1ms --json);
spew('create.sql', 'CREATE EXTENSION myext;');

sub listing
{
	my (@dirs) = @_;
	return must_run('find', @dirs, '-printf', '%p %s %T@\n');
}

# The directory has objects of an older version, which are newer than the source.
my $extension = new_extension('my ext@home');
commit_extension($extension, 'Seven', 7);
my $eight = commit_extension($extension, 'Eight', 8);
spew("$extension/$_", 'stale') for qw(myext.o myext.so);
my $before = listing($stock, $extension);
my $run = pgdyno_json('run', $stock, '--extension', $extension, qw(--setup create.sql -c), 'SELECT 1 / (my_function() = 8)::int', @once);
is($run->{cells}[0]{build}{extensions}[0]{name}, 'my ext@home', 'an extension is built from its source, and recorded');
is(listing($stock, $extension), $before, '... and neither it nor the build is written to');
is_deeply([ glob "'$home'/tmp/*/install" ], [], '... and the copy of the build is gone');
is(pgdyno('run', $stock, '--extension', "$extension\@HEAD~", qw(--setup create.sql -c), 'SELECT 1 / (my_function() = 7)::int', @once)->{status},
	0, 'DIR@REV is that revision');

my $one_side = decode_json(pgdyno('compare', $stock, $stock, '--extension-a', $extension, qw(--setup create.sql -c), 'SELECT 1', @once)->{out});
is($one_side->{cells}[0]{failed_side}, 'B', '--extension-a is for A alone');

my $broken = new_extension('broken');
spew("$broken/myext.c", "#error not yet\n");
fails_like([ 'run', $stock, qw(--extension broken -c), 'SELECT 1' ], 1, qr/extension broken does not build.*not yet/s, 'a compiler error');
fails_like([ 'run', $stock, '--extension', "$extension\@v9", '-c', 'SELECT 1' ], 2, qr/no commit "v9"/, 'a wrong revision');

# As in Debian's packages, its share directory is elsewhere.
my $split = temp_dir() . '/split';
must_run(qw(cp -a), $stock, $split);
my $elsewhere = temp_dir() . '/share';
must_run('mv', "$split/share", $elsewhere);
symlink $elsewhere, "$split/share" or die "symlink: $!\n";
fails_like([ 'run', $split, '--extension', $extension, '-c', 'SELECT 1' ], 2, qr/extensions cannot be built for/, 'a build with files outside it');

# The patch changes only what the patched side's psql does.
my $repo = new_repo();
my $makefile = slurp("$repo/Makefile") . <<"END";
	cp -a '$stock/lib/pgxs' '\$(to)/lib'
	cp -a '$stock/include' '\$(to)'
	cp '$stock/bin/pg_config' '\$(to)/bin'
END
commit('Install PGXS', Makefile => $makefile);
git(qw(checkout --quiet --detach));
commit('Break psql', Makefile => "$makefile\tcp /bin/false '\$(to)/bin/psql'\n");
my $patch = git('format-patch', '-o', temp_dir(), 'master');
spew('shell.sql', "\\shell psql --version >/dev/null\n");
my $reply = decode_json(
	pgdyno('validate', $patch, qw(--tests none --no-counters --repo), $repo, '--expose', $stock, '--extension', $extension,
		qw(--setup create.sql -c), 'SELECT my_function()', '--job', 'shell.sql', '--program', 'psql -c "SELECT 1"', @once)->{out});
is_deeply([ map { $_->{failed_side} // 'ran' } @{ $reply->{cells} } ], [qw(ran ran B)], "validate builds extensions, and runs the patch's own programs");
ok((grep { $_->{kind} eq 'shell' } @{ $reply->{warnings} }), '... and says that \shell did not');

done_testing();
