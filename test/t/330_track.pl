# pgdyno track, on a repository whose work is known at every commit.
use strict;
use warnings FATAL => 'all';

use DynoBrowser;
use DynoJournal qw(entries_of import_journal);
use DynoRepo;
use DynoReport;
use DynoTest;
use List::Util qw(uniq);
use Test::More;

my $repo = new_repo();
new_home(cold => 1);
chdir temp_dir();
my $work = knob_workload();
my @track = ('track', '--repo', $repo, qw(--branch master --round 20ms --json -w), $work);
my $start = git(qw(rev-parse HEAD));
my $number = 0;

sub harmless { return commit('Step ' . ++$number, 'src/step.c' => $number) }

sub found
{
	my ($result) = @_;
	return [ map { "@$_{qw(kind verdict before first)}" } @{ $result->{changes} } ];
}

sub await_job
{
	my ($job, $what, $condition) = @_;
	return wait_until($what, sub { $condition->() or $job->{harness}->pumpable ? 0 : die "pgdyno has ended:\n$job->{err}" });
}

sub repository_state { return must_run('find', $repo, '-type', 'f', '-printf', '%p %s %T@\n') }

harmless();
fails_like([ 'track', '--repo', $repo ], 2, qr/no branch was given/, 'no branch');
fails_like([ @track, qw(--since nowhere) ], 2, qr/no commit "nowhere"/, 'an unknown start');
fails_like([ @track, qw(--branch master~ --since master) ], 2, qr/has no commit after master/, 'a start after the tip');
fails_like([ @track, '--sweep', 'geqo=on,off' ], 2, qr/has a sweep/, 'a sweep');
fails_like([ @track, qw(--host elsewhere) ], 2, qr/cannot use --host/, 'another machine');
is(store_query('SELECT count(*) FROM result'), 0, 'a refused command stores nothing');

# Its two ends do the same work.
my $parent = commit('Describe it', 'doc/manual' => 'text');
my $culprit = commit('Count <b>further</b> & on', knob(10000));
my $slow = (map { harmless() } 1 .. 2)[-1];
my $revert = commit("Undo that\n\nThis reverts commit $culprit.", knob(100));
my $good = (map { harmless() } 1 .. 6)[-1];
my $broken = commit('Break it', 'knob.c' => 'not C');
my $untouched = repository_state();

my $job = start($PGDYNO, @track, '--once', '--since', $start);
await_job($job, 'a step is being timed', sub { $job->{err} =~ /timing/ && store_query('SELECT count(*) FROM sample') > 0 });
$job->{harness}->signal('KILL');
finish($job);
my $kept = store_query('SELECT * FROM sample');
my $result = pgdyno_json(@track, '--once');
my $id = $result->{id};
is_deeply(found($result), [ "step slower $parent $culprit", "step faster $slow $revert" ], 'a change and its revert are found');
like(store_query('SELECT * FROM sample'), qr/^\Q$kept/, '... and a kill loses no round');
is(store_query(q{SELECT group_concat(kind) FROM (SELECT kind FROM result ORDER BY number)}), 'compare,compare,track', '... and repeats no timing');
my @counts = map { "$_->{commit} $_->{repeat}" } grep { %{ $_->{counts} // {} } } entries_of($id);
is(scalar(uniq @counts), scalar @counts, '... and no count');
is(repository_state(), $untouched, 'the repository is only read');

my $change = $result->{changes}[0];
has_fields($change, 'workload metric speed_ratio low high value_before value_after difference rounds margin subject author date'
	  . ' position candidates counts timing confirmed reverted_by found stretch reproduce reproduce_argv time_command', 'a change');
has_fields($result, 'verdict finished repo branch margin time_margin time_metric dropped unresolved creep untested stretches history series', 'a track');
is("$change->{timing}{verdict} $change->{confirmed} $change->{reverted_by}", "slower 1 $revert", 'the step is confirmed by timing');
cmp_ok($change->{counts}{functions}[0]{difference}, '>', $change->{difference} / 100, '... and explained by function');
is_deeply([ map { $_->{id} } @{ $result->{untested} } ], [$broken], 'the broken tip is named');
cmp_ok(scalar(grep { $_->{changes_code} && !$_->{counted} && !$_->{skipped} && !$_->{error} } @{ $result->{history} }), '>', 0, 'not every commit of a backlog is built');
my (undef, @again) = @{ $change->{reproduce_argv} };
is(pgdyno_json(@again, '--json')->{cells}[0]{verdict}, 'slower', 'its command repeats it');

is(must_pgdyno('report', $id, qw(-o site/)), '', 'the site is written');
is_deeply([ glob 'site/mail/*' ], ["site/mail/$culprit.txt"], '... with a mail for the regression alone');
like(slurp("site/mail/$culprit.txt") =~ s/\s+/ /gr, qr/^Subject: .* since been reverted .* pgdyno compare .* generate_series\(1,/, '... which has the command and the script');
is(scalar(() = glob 'site/commits/*.html'), 1 + @{ $result->{history} }, '... and a page for each commit');
unlike(must_run(qw(grep -rh), '', 'site'), qr/\Q$repo/, '... but no local path');
is(scalar(() = slurp('site/series.csv') =~ /\n/g), 1 + @{ $result->{history} }, '... and a row for each commit');
in_browser(sub {
	my $dir = must_run('pwd') . '/site';
	my @problems;
	for my $page ("$dir/index.html", "$dir/commits/page-1.html", "$dir/commits/$culprit.html", glob "$dir/workloads/*")
	{
		browse($page, 390);
		push @problems, complaints(), requests(), grep { !-e s{^file://}{}r } @{ js('all("a").map(link => link.href)') };
		push @problems, "$page is too wide" if js('document.documentElement.scrollWidth') > 390;
	}
	is_deeply(\@problems, [], 'its pages fit a phone, ask for nothing, and have no dead link');
	is(js('all("figure:has(svg path) li").map(item => item.textContent.slice(2)).join()'), 'counted,step up,step down', '... and the chart marks the steps');
	my $feed = JSON::PP->new->allow_nonref->encode(slurp("$dir/feed.xml"));
	like(js(qq{[...new DOMParser().parseFromString($feed, "text/xml").querySelectorAll("parsererror, entry title")].map(e => e.textContent).join("|")}),
		qr{^A step at \w+: Undo that\|Slower at \w+: Count <b>further</b> & on$}, 'the feed is XML, and a subject stays text');
});
spew('mine/notes.txt', 'mine');
fails_like([ 'report', $id, qw(-o mine) ], 2, qr/is not empty, and is not a site/, "a directory of the user's");
fails_like([qw(report -o other/)], 2, qr/only a track is written to a directory/, 'a site of a comparison');

# Nothing that the broken commit hides can be laid to one commit.
$job = start($PGDYNO, @track);
await_job($job, 'it has caught up', sub { $job->{err} =~ /waiting for new commits/ });
my $dead = commit('Go out of range', knob(20000));
my $mended = commit('Mend it', knob(10000));
my $unchanged = commit('Change nothing', 'src/step.c' => 'again');
await_job($job, 'it has gone on', sub { $job->{out} =~ /"id": "$unchanged"/ && $job->{err} =~ /waiting for new commits\V*\n\z/ });
$job->{harness}->signal('TERM');
finish($job);
$result = pgdyno_json(qw(report --format json));
is("$result->{id} $result->{status} " . found($result)->[-1], "$id complete range slower $good $mended", 'without --once, it follows the branch');
is_deeply([ map { $_->{id} } @{ $result->{untested} } ], [ $broken, $dead ], '... past a server that does not start');
is("@{ $result->{history}[-1] }{qw(counted skipped)}", '0 1', '... and skips work whose code is the same');
reports_ok('track', "$change->{workload}: instructions");

git(qw(reset --quiet --hard), $good);
harmless();
spew("$work/count.sql", 'SELECT count(*) > 0 FROM generate_series(1, 500);');
$result = pgdyno_json(@track, '--once');
is("$result->{id} $result->{dropped} @{[ scalar @{ $result->{changes} } ]}", "$id 4 2", 'after a force-push, what was found on lost commits is left out');
is_deeply([ map { "$_->{base} @{ $_->{reasons} }" } @{ $result->{stretches} } ], [ "$start ", "$good workloads" ], '... and an edited workload begins a stretch, and is no step');
must_pgdyno(qw(report -o site));
ok(!-e "site/commits/$mended.html" && !-e "site/mail/$mended.txt", '... and the site loses their pages');
{
	local $ENV{CC} = spew(temp_dir() . '/cc', qq{#!/bin/sh\n[ "\$1" = --version ] && exec echo 'other 1.0'\nexec cc "\$@"\n}, 0755);
	harmless();
	is_deeply(pgdyno_json(@track, '--once')->{stretches}[-1]{reasons}, ['compiler'], 'so does a new compiler');
}

# With two clients, it cannot be counted.
my $base = harmless();
$culprit = commit('Count further again', knob(10000));
harmless();
my @timed = ('track', '--repo', $repo, qw(--branch master --once --clients 2 --round 20ms --json -w), knob_workload());
$result = pgdyno_json(@timed, '--since', $base);
is_deeply([ @{ found($result) }, @{ $result->{changes}[0] }{qw(metric confirmed)} ], [ "step slower $base $culprit", 'tps', JSON::PP::true ], 'a timed workload is bisected');
is_deeply([ @{ $result->{series}[0]{times} }{qw(position verdict)} ], [ [2], ['slower'] ], '... after a comparison with the base');
is(store_query(qq{SELECT group_concat(kind) FROM result WHERE plan LIKE '%"$result->{id} %'}), 'bisect', '... whose rounds are not kept');

import_journal(commits => 600, workloads => [ 'one', '../../two' ], step_every => 100);
must_pgdyno(qw(report -o long/));
is_deeply([ scalar(() = glob 'long/commits/page-*'), scalar(() = glob 'long/workloads/*') ], [ 3, 2 ], 'a long history has several pages, and a name is no path');
like(slurp('long/index.html'), qr/had 56 commits\..*Commit 600.*Earlier.*Commit 500/s, '... and this week comes first');

done_testing();
