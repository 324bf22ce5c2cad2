# One series, in every form that patches arrive in, gives one tree.
use strict;
use warnings FATAL => 'all';

use DynoMail;
use DynoRepo;
use DynoTest;
use Encode qw(decode encode);
use JSON::PP qw(decode_json);
use Test::More;

new_home();
my $repo = new_repo();
my $dir = temp_dir();
chdir $dir;

my $text = join '', map { $_ % 5 ? "\tline $_\n" : "\n" } 1 .. 40;
my $base = commit('Base', 'src/a.c' => $text, 'src/old.c' => "gone\n", 'src/b.sql' => "-- one\n--\nSELECT 1;\n");
git(qw(checkout --quiet -b topic));
commit("Change a line\n\nFrom now on it is caf\xc3\xa9.", 'src/a.c' => $text =~ s/line 7/caf\xc3\xa9 = 7 /r);
commit('Change it again, and add a file', 'src/a.c' => $text =~ s/line 7/th\xc3\xa9 = 7/r =~ s/line 33/${\ ('long ' x 30)}33/r,
	'src/new dir/new.c' => "From the start\nno newline");
commit('Remove a file', 'src/old.c' => undef, 'src/b.sql' => "++ two\nSELECT 1;\n");
my $tree = git(qw(rev-parse HEAD^{tree}));

sub format_patch
{
	my ($into, @options) = @_;
	return map { s{^\Q$dir\E/}{}r } split /\n/, git('format-patch', '-o', "$dir/$into", @options);
}

my ($cover, @series) = format_patch('v3', qw(-v3 --cover-letter --interdiff=topic~ master));
my @named = map { (s{.*/}{}r, slurp($_)) } @series;
my @stale = map { (s{.*/}{}r, slurp($_)) } format_patch('v2', qw(-v2 master..topic~));
my $whole = git(qw(diff master topic)) . "\n";

my @validate = (qw(validate --apply-only --json --base git:master --repo), $repo);

sub gives_the_tree
{
	my ($name, @args) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my $job = pgdyno(@validate, @args);
	my $result = $job->{out} ? decode_json($job->{out}) : {};
	is($result->{tree}, $tree, $name) or diag $job->{err}, explain $result->{patches};
	return $result;
}

my $saved = 0;
sub saved { return spew('saved/' . ++$saved . "/$_[0]", $_[1]) }

sub each_saved_as
{
	my ($change) = @_;
	return map { saved(s{.*/}{}r, $change->(slurp($_))) } @series;
}

note 'files';
my $result = gives_the_tree('a series in any order, with its cover letter', @series[ 2, 0 ], $cover, $series[1]);
is_deeply([ map { "$_->{subject}: $_->{method}" } @{ $result->{patches} } ],
	[ 'Change a line: exact', 'Change it again, and add a file: exact', 'Remove a file: exact' ],
	'... is put in order');
is($result->{series}{version}, 3, '... and has a version');
gives_the_tree('a file given twice', @series, $series[1]);
gives_the_tree('a directory', 'v3');
gives_the_tree('a directory with older versions', '.');
gives_the_tree('a series of which one patch was revised', 'v2/' . $stale[0], @series[ 1, 2 ]);
gives_the_tree('format-patch --stdout', saved('all', git(qw(format-patch --stdout master)) . "\n"));
gives_the_tree('format-patch --attach', format_patch('attached', qw(--attach master)));
gives_the_tree('-p1', saved('x.diff', $whole));
is(gives_the_tree('-p0', saved('x.diff', git(qw(diff --no-prefix master topic))))->{patches}[0]{strip}, 0, '... is seen to be');

for my $side (qw(master topic))
{
	mkdir $side;
	git('--work-tree', "$dir/$side", 'checkout', $side, '--', 'src');
}
gives_the_tree("diff -$_", saved('x.diff', run('diff', "-rN$_", qw(master topic))->{out})) for qw(u c);
gives_the_tree('diff -u of absolute paths', saved('x.diff', run(qw(diff -rNu), "$dir/master", "$dir/topic")->{out}));

my $piped = start($PGDYNO, @validate, '-');
$piped->{in} = $whole;
is(decode_json(finish($piped)->{out})->{tree}, $tree, 'standard input');

note 'encodings';
gives_the_tree('CRLF', each_saved_as(sub { $_[0] =~ s/\n/\r\n/gr }));
gives_the_tree('CR', each_saved_as(sub { $_[0] =~ tr/\n/\r/r }));
gives_the_tree('a BOM', each_saved_as(sub { "\xef\xbb\xbf$_[0]" }));
gives_the_tree('a BOM before a plain diff', saved('x.diff', "\xef\xbb\xbf$whole"));
gives_the_tree("$_ with CRLF", do { my $to = $_; each_saved_as(sub { encode($to, decode('UTF-8', "\xef\xbb\xbf$_[0]" =~ s/\n/\r\n/gr)) }) })
  for qw(UTF-16LE UTF-16BE);
is(gives_the_tree('a name in Latin-1', saved("caf\xe9.PATCH", $whole))->{patches}[0]{name}, "caf\x{e9}.PATCH", '... is read');
is(gives_the_tree('an author in Latin-1', saved('x.eml', mail(from => '=?iso-8859-1?q?caf=E9?= <a@localhost>', body => $whole)))->{patches}[0]{author},
	"caf\x{e9}", '... is read');

note 'archives';
my %packers = (gz => 'gzip', bz2 => 'bzip2', xz => 'xz');
gives_the_tree($_, spew("saved/x.diff.$_", run($packers{$_}, '-c', saved('x.diff', $whole))->{out})) for sort keys %packers;
spew("v3/._v3-0001-x.patch", "\0\5\26\7");
spew("v3/caf\xc3\xa9.sql", "SELECT 1;\n");
for my $pack ([qw(x.tar tar cf)], [qw(x.tgz tar czf)], [qw(x.tar.xz tar cJf)], [qw(x.zip zip -qr)])
{
	my ($name, @command) = @$pack;
	must_run(@command, "saved/$name", 'v3');
	is_deeply(gives_the_tree($name, "saved/$name")->{series}{scripts}, ["caf\x{e9}.sql"], '... whose script is listed');
}

note 'mails';
for my $encoding (qw(base64 quoted-printable 8bit))
{
	gives_the_tree("attached in $encoding", saved('x.eml', mail(files => \@named, encoding => $encoding)));
	gives_the_tree("attached in $encoding, in a mailbox with CRLF",
		saved('x.mbox', mbox(mail(files => \@named, encoding => $encoding)) =~ s/\n/\r\n/gr));
	gives_the_tree("inline in $encoding", saved('x.eml', mail(body => "Look:\n\n$whole-- \nMe\n", encoding => $encoding)));
}
gives_the_tree('inline in Latin-1',
	saved('x.eml', mail(body => encode('latin1', decode('UTF-8', $whole)), type => 'text/plain; charset=iso-8859-1')));
gives_the_tree('inline and flowed', saved('x.eml',
		mail(body => $whole =~ s/^ $//mgr =~ s/^ /  /mgr =~ s/^(\+\t(long ){9})/$1\n/mr, type => 'text/plain; format=flowed')));
gives_the_tree('an attached archive', saved('x.eml', mail(files => [ 'x.tgz', slurp('saved/x.tgz') ])));

# As git send-email has it: a mail for each patch.
sub one_by_one
{
	my ($version, @files) = @_;
	my @bodies = map { $files[ 2 * $_ + 1 ] =~ s/.*?\n\n//sr } 0 .. $#files / 2;
	return map { mail(subject => "[PATCH v$version $_/" . @bodies . '] Part', body => $bodies[ $_ - 1 ]) } reverse 1 .. @bodies;
}
gives_the_tree('a mail for each patch', saved('x.mbox', mbox(one_by_one(2, @stale), one_by_one(3, @named))));

note 'threads';
my $other = $whole =~ s/two/three/r;
my $thread = saved('thread.mbox', mbox(
		mail(files => \@stale),
		mail(subject => 'Re: A faster knob', body => $other, files => [ @named, 'bench.sql' => "SELECT 1;\n", 'nocfbot-0001-x.patch' => $other ]),
		mail(subject => 'Re: A faster knob', body => $other =~ s/^/> /mgr),
		mail(subject => 'Re: A faster knob', body => "How about this?\n$other"),
		mail(subject => 'Re: A faster knob', files => [ 'idea.diff.txt' => $other ]),
		mail(subject => 'Re: A faster knob', from => 'reviewer@localhost', files => [ 'fixes.diff' => $other ]),
		mail(subject => 'Re: A faster knob', files => [ map { s/v3/v4/gr } @named[ 0 .. 3 ] ]),
		mail(subject => 'Re: A faster knob', files => [ 'v5-0001-x.patch.gz' => substr(slurp('saved/x.diff.gz'), 0, 60) ])));
$result = gives_the_tree('the newest complete version is taken', $thread);
is_deeply($result->{series}{scripts}, ['bench.sql'], '... its script is listed');
is_deeply([ map { /\((.*)\)/ } @{ $result->{series}{newer} } ],
	[ ('a diff in the discussion') x 3, 'incomplete: patch 3 is missing', 'v5-0001-x.patch.gz cannot be read' ],
	'... and so is all that is newer');
like(pgdyno('validate', '--list', $thread)->{out}, qr/^  1\. v2, 2 patches.*^\* 2\. v3, 3 patches/ms, '--list');
has_fields(pgdyno_json(qw(validate --list --json), $thread)->{versions}[0], 'description version pick complete names scripts default', 'a version');
is(pgdyno_json(@validate, $thread, '--pick', $_)->{tree}, git(qw(rev-parse topic~^{tree})), "--pick $_") for qw(v2 1);
fails_like([ @validate, $thread, qw(--pick v9) ], 2, qr/no version "v9"/, 'a version that is not there');
fails_like([ @validate, $thread, qw(--pick v5) ], 2, qr/could not read "v5-0001-x.patch.gz"/, 'a damaged version');
fails_like([ @validate, $thread, $series[0] ], 2, qr/both mails and loose patches/, 'a thread and a file');
like(pgdyno_json(@validate, $series[0])->{series}{description}, qr/patch 2 is missing/, 'part of a series is taken, and called so');

note 'bad input';
fails_like([ @validate, 'nowhere' ], 2, qr/could not read "nowhere"/, 'no file');
fails_like([ @validate, $cover ], 2, qr/holds no patch/, 'a cover letter alone');
fails_like([ @validate, @series, saved('v3-0004-x.patch', '<html>Not found') ], 2, qr/"v3-0004-x.patch": it holds no/, 'a failed download');

must_run('sh', '-c', 'yes | head -c 600M | gzip -1 >saved/large.gz');
fails_like([ @validate, 'saved/large.gz' ], 2, qr/limit of 512 MB/, 'too large');
fails_like([ @validate, saved('many.mbox', mbox(("Subject: x\n\nx\n") x 100001)) ], 2, qr/limit of 100000 files/, 'too many');
my $nested = $whole;
$nested = mail(files => [ 'x.eml' => $nested ]) for 1 .. 8;
fails_like([ @validate, saved('x.eml', $nested) ], 2, qr/limit of 16 levels/, 'too deep');

must_run(qw(tar -cPf saved/out.tar --transform), "s,.*,$dir/escaped.diff,", saved('x.diff', $whole));
gives_the_tree('an archive with an absolute name', 'saved/out.tar');
ok(!-e 'escaped.diff', '... writes nothing there');

done_testing();
