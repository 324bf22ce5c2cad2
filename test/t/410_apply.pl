# pgdyno validate --apply-only: the base, the ways of applying, and their report.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

new_home();
my $repo = new_repo();
my $dir = temp_dir();
chdir $dir;

my $text = join '', map { "line $_\n" } 1 .. 40;
my $start = commit('Base', 'src/a.c' => $text, 'configure.ac' => "old\n");

sub branch
{
	my ($name, @versions) = @_;
	git(qw(checkout --quiet -B), $name, $start);
	commit("Change $name", ref $_ ? %$_ : ('src/a.c' => $_)) for @versions;
	return split /\n/, git('format-patch', "--base=$start", '-o', "$dir/$name", $start);
}

my $changed = $text =~ s/line 20/new 20/r;
my @series = branch('series', $changed, $changed =~ s/new 20/newer 20/r);
my $patch = $series[0];

# With no blob ids, a merge has nothing to go by.
my $plain = spew('plain.diff', slurp($patch) =~ s/^index .*\n//mr);

sub apply
{
	my ($base, @files) = @_;
	my $job = pgdyno(qw(validate --apply-only --json --repo), $repo, $base ? ('--base', "git:$base") : (), @files);
	my $result = decode_json($job->{out} || die $job->{err});
	is($job->{status}, $result->{applied} ? 0 : 1, "the exit status goes with \"$result->{verdict}\"");
	return wantarray ? ($result, $result->{patches}[0]) : $result;
}

sub has_tree
{
	my ($result, $wanted, $name) = @_;
	branch('wanted', $wanted);
	return is($result->{tree}, git(qw(rev-parse HEAD^{tree})), $name);
}

branch('moved', "top\ntop\n$text");
my ($result, $record) = apply('moved', $plain);
is_deeply([ @$record{qw(method moved)} ], [ 'offset', [ { file => 'src/a.c', hunk => 1, offset => 2, fuzz => 0 } ] ], 'an offset is reported');
has_tree($result, "top\ntop\n$changed", '... and the tree is right');

branch('near', $text =~ s/line 17/near 17/r);
($result, $record) = apply('near', $patch);
is($record->{method}, 'three-way', 'a change nearby is merged');
has_tree($result, $changed =~ s/line 17/near 17/r, '... and the tree is right');
($result, $record) = apply('near', $plain);
is_deeply([ $record->{method}, $record->{moved}[0]{fuzz} ], [ 'fuzz', 1 ], 'or else needs fuzz');
has_tree($result, $changed =~ s/line 17/near 17/r, '... and the tree is right');
like(must_pgdyno('report'), qr/applied with fuzz.*src\/a.c, hunk 1: offset 0, fuzz 1/s, '... as the report says');

branch('clash', $text =~ s/line 20/other 20/r);
($result, $record) = apply('clash', @series);
is_deeply([ map { $_->{result} } @{ $result->{patches} } ], [ 'failed', 'not tried' ], 'a conflict stops the series');
has_fields($record, 'name result error rejects', 'a patch that fails');
like(must_pgdyno('report'), qr/does not apply.*0001-Change-series.patch: failed.*src\/a.c.*Hunk #1 FAILED.*-line 20\n *\+new 20/s,
	'... and the report has the patch, the file and the hunk');

is(apply('series~', $patch)->{verdict}, 'already applied', 'a patch that is already applied');
is(apply('series', @series)->{verdict}, 'already applied', 'a series whose second patch hides its first');
is_deeply([ map { $_->{result} } @{ apply('series~', @series)->{patches} } ], [ 'already applied', 'applied' ], 'a series that is half applied');

spew("$_->[0]/src/a.c", $_->[1]) for [ a => $text ], [ b => $changed ];
my $context = run(qw(diff -c a/src/a.c b/src/a.c))->{out};
is(apply('series~', spew('context.diff', $context))->{verdict}, 'already applied', 'a context diff that is already applied');
has_tree(scalar apply($start, spew('filtered.diff', "diff --git a/src/a.c b/src/a.c\nindex 1234567..89abcde 100644\n$context")),
	$changed, "a context diff under git's header");

# Such hunks fit backwards anywhere, and git would put them at the file's end.
my %bare = (removal => $text =~ s/line 20\n//r, insertion => $text =~ s/line 20\n\K/more\n/r);
for my $kind (sort keys %bare)
{
	branch('bare', $bare{$kind});
	has_tree(scalar apply($start, spew("$kind.diff", git(qw(diff -U0), $start) . "\n")), $bare{$kind}, "no context: $kind");
}
is(apply('clash', 'removal.diff')->{verdict}, 'does not apply', 'no context: a conflict');

my $new_file = sub { "--- /dev/null\n+++ b/$_[0]\n\@\@ -0,0 +1 \@\@\n+text\n" };
($result, $record) = apply($start, spew('mixed.diff', $new_file->('src/b.c') . $context));
like($record->{error}, qr/hunks for "a\/src\/a.c" changed nothing/, 'hunks that git passes over are noticed');
is(apply($start, spew('cut.diff', slurp($plain) =~ s/\+new 20.*//sr))->{verdict}, 'does not apply', 'a patch that is cut short');

like(apply($start, branch('autoconf', { 'configure.ac' => "new\n" }))->{notes}[0], qr/configure.ac and not configure/, 'configure.ac alone');
is_deeply(apply($start, $patch)->{notes}, [], '... and no such warning otherwise');
has_tree(scalar apply($start, branch('bytes', "$text\xe9\r\n")), "$text\xe9\r\n", 'Latin-1 and a CR in a line are kept');

for my $path ("../../../../../../../..$dir/escaped", 'src/../../escaped', '.git/config')
{
	($result, $record) = apply($start, spew('out.diff', $new_file->($path)));
	like($record->{error}, qr/outside the source tree/, "$path is refused");
}
ok(!-e 'escaped', '... and nothing is written');
($result, $record) = apply($start, spew('link.diff', "diff --git a/src/l b/src/l\nnew file mode 120000\n" . $new_file->('src/l')));
like($record->{error}, qr/would be a link/, 'a symbolic link is refused');

note 'the base';
git(qw(checkout --quiet master));
my $master = commit('Later', README => '');
is(apply(undef, $patch)->{base}{commit}, $start, "the series' own base");
is(apply(undef, spew('unknown.patch', slurp($patch) =~ s/^base-commit: .*/'base-commit: ' . 'a' x 40/mer))->{base}{commit},
	$master, 'else master');
$result = pgdyno_json(qw(validate --apply-only --json), spew('new.diff', $new_file->('src/backend/new.c')));
is($result->{base}{spec}, 'stock', 'else stock');
fails_like([ qw(validate --base release:17.4), $patch ], 2, qr/no source to patch/, 'a release as the base');
fails_like([ qw(validate --repo), $dir, $patch ], 2, qr/not in a git repository/, 'a --repo that is none');

my %faults = (
	'a bad configuration' => [ sub { spew('.git/config', "[core\n") }, qr/bad config line/ ],
	'a broken master' => [ sub { spew('.git/refs/heads/master', "nonsense\n") }, qr/broken ref/ ],
	'lost objects' => [ sub { spew('.git/refs/heads/master', 'a' x 40 . "\n") }, qr/git cannot read the repository/ ],
	'a lost main work tree' => [ sub { must_run(qw(rm -rf .git)); spew('.git', "gitdir: $dir/gone\n") }, qr/git cannot read the repository/ ],
	'a clone without trees' => [ sub { must_run(qw(git config remote.origin.partialclonefilter tree:0)) }, qr/partial clone.*blob:none/s ]);
for my $name (sort keys %faults)
{
	chdir temp_dir();
	must_run(qw(git clone --quiet), $repo, '.');
	$faults{$name}[0]->();
	fails_like([ qw(validate --apply-only), "$dir/new.diff" ], 2, $faults{$name}[1], "$name does not make stock the base");
}
SKIP:
{
	skip 'only root can use the repository of another user', 6 if $> != 0;
	chdir temp_dir();
	must_run(qw(git clone --quiet), $repo, '.');
	give_to_ordinary_user('.');
	delete local $ENV{SUDO_UID};
	my @here = (qw(validate --apply-only --json), $plain =~ s{^}{$dir/}r);
	my $base_of = sub { decode_json(pgdyno(@here, @_)->{out} || '{}')->{base}{commit} };
	fails_like(\@here, 2, qr/dubious ownership/, "another user's repository");
	{
		local @ENV{qw(GIT_CONFIG_COUNT GIT_CONFIG_KEY_0 GIT_CONFIG_VALUE_0)} = qw(1 safe.directory *);
		is($base_of->(), $start, '... is read if safe.directory allows it');
	}
	local $ENV{SUDO_UID} = getpwnam 'nobody';
	is($base_of->(), $start, "... or under its owner's sudo");
	is($base_of->(qw(--repo .)), $start, '... with --repo too');
	is($base_of->(qw(--base git:.)), $master, '... as is its work tree');
}
chdir $dir;
is(git(qw(status --porcelain)), '', 'the repository is untouched');

note 'the reply';
my $odd = spew("caf\xc3\xa9 it's " . 'long' x 40 . '.diff', slurp($patch));
my $reply = must_pgdyno(qw(validate --apply-only --repo), $repo, $odd);
is_deeply([ grep { !/^[ -~]{0,72}$/ } split /\n/, $reply ], [], 'it is ASCII in 72 columns');
my ($command) = must_pgdyno(qw(report --local-details)) =~ /To repeat this:\n(.*?)\n\n/s;
is(must_run('bash', '-c', qq{pgdyno() { "\$0" "\$@"; }\n$command}, $PGDYNO) =~ s/,\schosen\s.*?\n\n|Result.*//sgr,
	$reply =~ s/,\schosen\s.*?\n\n|Result.*//sgr, 'its command repeats it');

my $file = spew('reply.txt', 'x' x 10000);
must_pgdyno(qw(report -o), $file);
is(slurp($file), pgdyno('report')->{out}, 'a report replaces a longer file');

done_testing();
