# Which series is taken from a thread: its author's newest, for the base.
use strict;
use warnings FATAL => 'all';

use DynoMail;
use DynoRepo;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

new_home();
my $repo = new_repo();
chdir temp_dir();

my %bases = map { $_ => commit("Stamp $_", configure => "#!/bin/sh\nPACKAGE_VERSION='$_'\n") } qw(14.9 16.4 17.1 18.0 19beta1 19devel);

# A commit that makes a file with these words in it.
sub patch
{
	my ($words, %with) = @_;
	my ($file, $subject) = ($with{file} // 'NOTE', $with{subject} // '[PATCH] Take note');
	return 'From ' . '1' x 40 . " Mon Sep 17 00:00:00 2001\nFrom: Writer <writer\@localhost>\nSubject: $subject\n\n---\n"
	  . "diff --git a/$file b/$file\nnew file mode 100644\n--- /dev/null\n+++ b/$file\n\@\@ -0,0 +1 \@\@\n+$words\n";
}

# A mail with a patch of each name, and a file for each number.
sub sent
{
	my ($names, @more) = @_;
	my @files = map { ($_, patch($_, /(000[2-9])/ ? (file => $1, subject => "[PATCH] Part $1") : ())) } split ' ', $names;
	return mail(files => \@files, @more);
}

my $count = 0;
sub thread { my @mails = @_; return spew('thread' . ++$count, mbox(@mails)) }
sub on { my ($base) = @_; return ('--repo', $repo, '--base', "git:$bases{$base}") }

sub taken
{
	my ($base, @args) = @_;
	my $job = pgdyno(qw(validate --apply-only --json), on($base), @args);
	return $job->{out} ? decode_json($job->{out})->{series} : { names => [ $job->{err} ] };
}

sub takes
{
	my ($base, $input, $names, $what) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	return is("@{ taken($base, $input)->{names} }", $names, $what // "on $base: $names");
}

sub versions { my @args = @_; return @{ pgdyno_json(qw(validate --list --json), on('19devel'), @args)->{versions} } }

note 'where a mail ends';
my $separator = 'From list@localhost Tue Nov 14 22:13:20 2023';
for my $body (
	"From a 5:00 minute run with 1000 clients:\nmaster: 900 tps\n",
	"From the log of Tue Nov 14 22:13:20 2023\nit is clear.\n",
	"$separator\nFrom: other\@localhost\nSubject: Pasted\n\nWords\n")
{
	my @mails = (sent('v1-0001-x.patch'), sent('v2-0001-x.patch', body => "Look.\n\n$body", encoding => '8bit'));
	takes('19devel', spew('raw', join '', map { "$separator\n$_\n" } @mails), 'v2-0001-x.patch', 'in a body: ' . $body =~ s/\n.*//sr);
}
for my $line ('From - Tue Nov  7 22:13:20 2023', 'From 17@xxx Tue Nov 14 22:13:20 +0000 2023', 'From list at localhost  Tue Nov 14 22:13:20 2023', 'From ')
{
	is(scalar versions(spew('raw', join '', map { "$line\n" . sent("v$_-0001-x.patch") . "\n" } 1, 2)), 2, "a separator: $line");
}
takes('19devel', thread(sent('v1-0001-x.patch') =~ s/--=_\d+--\n//r, sent('v2-0001-x.patch')), 'v2-0001-x.patch', 'after a mail that is cut short');

note 'the names of branches';
my %labels = (
	'PostgreSQL 17' => [
		qw(v3-0001-x-REL_17.patch v3-0001-x-REL_17_STABLE.patch v3-0001-x-pg17.patch v3-0001-x_17.patch v3-0001-x.PG17.patch
		  v3-0001-x-v17.patch REL_17_STABLE-0001-x.patch v3-17-0001-x.patch v3-PG17-0001-x.patch rel_17_v3-0001-x.patch
		  v3_REL17-0001-x.patch vpg17-0001-x.patch v17-0001-x.patch v3-0001-PG17-x.patch v3-0001-x-for-pg17-only.patch
		  nocfbot-v3-0001-x-pg17.patch nocfbot.v3-17-0001-x.patch v3-0001-x-pg17.txt v3-0001-x_17.patch.txt v3-0001-x-17.patch.nocfbot) ],
	'PostgreSQL 15 to 16' => [qw(v3-0001-x-15-16.patch v3-15-16-0001-x.patch v3-0001-x-REL_15_STABLE-REL_16_STABLE.patch)],
	'PostgreSQL 13 to 16' => [qw(v3-0001-x-pg13-16.patch v3-0001-x-v13-to-v16.patch PG13-PG16-v3-0001-x.patch)],
	'PostgreSQL 13 and 15 to 16' => ['pg13-15-16-v3-0001-x.patch'],
	'PostgreSQL 9 to 14' => ['v3-0001-x-pg14-and-older.patch'],
	'PostgreSQL 9' => ['v3-0001-x-REL9_6_STABLE.patch'],
	'back branches' => ['v3-0001-x-backbranches.patch']);
for my $branches (sort keys %labels)
{
	for my $name (@{ $labels{$branches} })
	{
		is_deeply({ map { ("@{ $_->{names} }" => $_->{default} ? 'taken' : $_->{branches}) } versions(thread(sent("v3-0001-x.patch $name"))) },
			{ 'v3-0001-x.patch' => 'taken', $name => $branches }, $name);
	}
}
for my $names (qw(v17-0001-x.patch v2025-06-17-0001-x.patch v3.17-0001-x.patch x-2024-11-17.patch x-17.patch x-v17.patch), 'v12-0001-x.patch v13-0002-y.patch')
{
	is_deeply([ map { $_->{branches} } versions(thread(sent($names))) ], [undef], "no branch: $names");
}
my @titled = map { ("v3-000$_->[0]-" . $_->[1] =~ tr/ /-/r . '.patch', patch('x', file => $_->[0], subject => "[PATCH] $_->[1]")) }
  [ 1, 'Drop support for PG13' ], [ 2, 'Move the list head' ], [ 3, 'Read UTF-16' ], [ 4, 'Master keys' ];
is_deeply([ map { scalar @{ $_->{names} } } versions(thread(mail(files => \@titled))) ], [4], 'the words of a title are no label');
spew("tries/v$_-0001-x.patch", patch($_)) for 16, 17;
takes('16.4', 'tries', 'v17-0001-x.patch', 'versions in a directory are no branches');

note 'the one for the base';
my $thread = thread(sent('v2-0001-x.patch v2-0001-x-pg17.patch'), sent('v3-0001-x-pg15-16.txt v3-0001-x-HEAD.patch v3-0001-x-pg17.patch'));
takes($_, $thread, 'v3-0001-x-HEAD.patch') for qw(19devel 19beta1);
takes('17.1', $thread, 'v3-0001-x-pg17.patch');
takes('16.4', $thread, 'v3-0001-x-pg15-16.txt');
my $series = taken('17.1', $thread);
is_deeply([ map { /patch for (.*?),/ } @{ $series->{alternatives} }, @{ $series->{newer} } ], [ 'PostgreSQL 15 to 16', 'master' ], 'the others are listed');
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/for PostgreSQL 17, .* not tried: v3, 1 patch for PostgreSQL 15 to 16, [^;]*; v3, 1 patch for master,/, '... in the reply too');
like(taken('18.0', $thread)->{branch_warning}, qr/labeled for master, but the base is PostgreSQL 18/, "a newer branch gets master's, which is said");
fails_like([ qw(validate --apply-only), on('14.9'), $thread ], 2, qr/no version in the input is for the base, which is PostgreSQL 14.*15 to 17 and master/s, 'an older one');
is("@{ taken('17.1', $thread, qw(--pick v2))->{names} }", 'v2-0001-x-pg17.patch', '--pick vN considers the base');
like(must_pgdyno(qw(validate --list), on('16.4'), $thread), qr/^\* \d\. v3, 1 patch for PostgreSQL 15 to 16/m, '... as does --list');
like(taken('19devel', thread(sent('x-pg17.patch')))->{branch_warning}, qr/labeled for PostgreSQL 17, but the base is master/, 'a lone patch is tried, with a warning');
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/labeled for PostgreSQL 17, but/, '... which is in the reply');
takes('19devel', thread(sent('v3-0001-x.patch'), sent('v4-0001-x-pg17.patch')), 'v3-0001-x.patch', 'a later back-patch does not win');
takes('19devel', thread(sent('v3-0001-x.patch v3-0001-x-ancient.patch')), 'v3-0001-x.patch', 'a label that we do not know');
takes('16.4', thread(sent('x.patch x_16.patch x_17.patch')), 'x_16.patch');

$thread = thread(sent('v3-0001-x.patch v3-0002-y-master.patch v3-0002-y-pg17.patch v3-0003-z.patch'));
takes('19devel', $thread, 'v3-0001-x.patch v3-0002-y-master.patch v3-0003-z.patch');
takes('17.1', $thread, 'v3-0001-x.patch v3-0002-y-pg17.patch v3-0003-z.patch');

$thread = thread(map { mail(subject => "[PATCH v3$_] Note", body => patch($_) =~ s/.*?\n\n//sr) } '', ' REL_16_STABLE');
takes('19devel', $thread, '[PATCH v3] Note');
takes('16.4', $thread, '[PATCH v3 REL_16_STABLE] Note');

spew("fix/$_/0001-x.patch", patch($_)) for qw(master REL_17_STABLE 16);
must_run(qw(tar czf fix.tgz fix));
is(taken('17.1', $_)->{branches}, 'PostgreSQL 17', "directories in $_") for 'fix', 'fix.tgz', thread(mail(files => [ 'fix.tgz', slurp('fix.tgz') ]));
$thread = thread(mail(files => [ map { ("x$_.patch", patch($_) . patch($_, file => 'MORE')) } '-pg17', '' ]));
is_deeply([ map { scalar @{ $_->{names} } } versions($thread) ], [ 2, 2 ], 'files of several commits');

note 'who sent it';
my @reviewer = (from => 'reviewer@localhost', subject => 'Re: A faster knob');
sub other { my ($name, @more) = @_; return mail(files => [ $name, patch('more', file => 'MORE', subject => '[PATCH] Tidy') ], @more) }
for my $first (qw(v3-0001-x.patch 0001-x.patch))
{
	takes('19devel', thread(sent($first), other($_, @reviewer)), $first, "a reviewer's $_ after $first")
	  for qw(0001-Tidy.patch v1-0001-Tidy.patch v3-0001-Tidy.patch v4-0001-Tidy.patch tidy.diff);
}
takes('19devel', thread(sent('v3-0001-x.patch'), sent('v3-0001-x.patch v3-0002-y.patch', @reviewer)), 'v3-0001-x.patch', 'an add-on sent with the series');
takes('19devel', thread(sent('v3-0001-x.patch'), other('0001-fixup.patch')), 'v3-0001-x.patch', "the author's own fixup");
takes('19devel', thread(sent('v3-0001-x.patch'), other('0001-Tidy.patch')), '0001-Tidy.patch', "the author's new approach");
takes('19devel', thread(sent('v3-0001-x.patch'), sent('v4-0001-x.patch', @reviewer)), 'v4-0001-x.patch', 'the next version from a co-author');
takes('19devel', thread(mail(files => [ 'test.diff', patch('sketch') =~ s/.*?^---\n//msr ]), other('v1-0001-Tidy.patch', @reviewer)), 'v1-0001-Tidy.patch', "a series after a reporter's sketch");
takes('17.1', thread(sent('v3-0001-x.patch'), sent('v3-0001-x-pg17.patch', @reviewer)), 'v3-0001-x-pg17.patch', "another's back-patch");

done_testing();
