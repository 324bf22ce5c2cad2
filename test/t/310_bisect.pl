# pgdyno bisect on real git and real servers. test/unit/hunt.c has the noise.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoReport;
use DynoTest;
use Test::More;

my $repo = new_repo();
my $home = new_home(cold => 1);
my @work = ('--repo', $repo, '-w', knob_workload(), qw(--round 10ms));

sub found { return [ map { "@$_{qw(kind verdict before first)}" } @{ $_[0]{changes} } ] }

# The culprit comes in by a merge, and another commit does not build.
my $good = git(qw(rev-parse HEAD));
commit('Harmless', 'src/include/postgres.h' => '1');
git(qw(checkout --quiet -b topic));
my $parent = commit('Prepare', 'src/topic.c' => '');
my $culprit = commit('Count "further"', knob(10000));
git(qw(checkout --quiet master));
git(qw(merge --quiet --no-ff topic));
my $merge = git(qw(rev-parse HEAD));
my $broken = commit('Break', 'knob.c' => "not C\n");
my $bad = commit('Mend', knob(10000));

my $job = start($PGDYNO, 'bisect', @work, '--good', $good, qw(--bad master --metric knob));
my $id;
wait_until('it is searching', sub {
		($id) = $job->{err} =~ /--resume (\S+)/ and store_query('SELECT count(*) FROM sample') > 16 });
$job->{harness}->signal('KILL');
finish($job);
wait_until('its servers have gone', sub { !servers_in($home) });
like(must_pgdyno('report'), qr/too weak.*cut short/s, 'a killed bisect names nobody');
commit('The branch moves on', knob(100));

my $result = pgdyno_json(qw(bisect --json --resume), $id);
is_deeply(found($result), ["step slower $parent $culprit"], 'the culprit, inside its merge');
my $change = $result->{changes}[0];
is_deeply([ @$change{qw(subject author speed_ratio difference)} ],
	[ 'Count "further"', 'A test', 0.01, 9900 ], '... with its subject, author and size');
is($result->{id}, $id, 'it was resumed');
is(store_query("SELECT count(*) FROM sample JOIN cell USING (result, cell) WHERE description ->> '\$.pair.a' = '$good'"
		  . " AND description ->> '\$.pair.b' = '$bad'"), 16, '... without measuring the ends again');
like(must_pgdyno('report'), qr/\AHigher knob at @{[ substr $culprit, 0, 12 ]} "Count "further""\n +by A test/, 'as text');
my ($mailed) = must_pgdyno(qw(report --format mail)) =~ /^ *(pgdyno (?:.*\\\n)*.*)/m;
is(must_run('sh', '-c', "printf '%s\\n' $mailed"), must_run('sh', '-c', "printf '%s\\n' $change->{reproduce}"), 'a mail keeps its command whole');
reports_ok('bisect', "Speed relative to the good end");
like(must_run('sh', '-c', $change->{reproduce} =~ s/^pgdyno/'$PGDYNO'/r), qr/^Higher knob at/, 'its command reproduces it');
like($change->{reproduce}, qr/ --margin=$change->{margin}$/, '... at the margin that confirmed it');

$result = pgdyno_json('bisect', @work, qw(--margin 50 --json --builds), join ',', map { "git:$_" } $good, $broken, $bad, 'master');
is_deeply(found($result), [ "range slower git:$good git:$bad", "step faster git:$bad git:master" ],
	'a list shows a change that was undone') or diag explain $result;
is_deeply([ map { $_->{id} } @{ $result->{untested} } ], ["git:$broken"], '... and what could not be tested');
reports_ok('list', "Speed relative to the good end");

# The knob takes effect through initdb, so shared data hides it.
my $recast = commit('A new catalog', knob(50), catalog(2));
$result = pgdyno_json('bisect', @work, qw(--metric knob --share-data --json --builds),
	join ',', map { "git:$_" } $good, $bad, $recast);
is_deeply(found($result), ["step faster git:$bad git:$recast"], 'data is shared only within a catalog version');
is($result->{changes}[0]{value_before}, 10000, '... and not to confirm');

$result = pgdyno_json('bisect', @work, '--good', $merge, '--bad', $bad, qw(--metric knob --json));
is_deeply([ $result->{verdict}, found($result) ], [ 'same', [] ], 'ends that agree');
fails_like([ 'bisect', @work, '--good', $merge, '--bad', $broken ], 1, qr/cannot be measured.*error:/s, 'an end that does not build');
fails_like([ 'bisect', @work, qw(--metric near_knob --builds), join ',', map { "git:$_" } $good, $bad, $broken ],
	1, qr/$broken cannot be measured/, '... even if a change is found before it');
fails_like([ 'bisect', @work, '--good', $merge, '--bad', $bad, qw(--metric nob) ], 2, qr/no metric "nob".*did you mean "knob"/s, 'a misspelt metric');
fails_like([ 'bisect', @work, '--good', $merge, '--bad', $bad, qw(--metric LWLock_waits) ], 2, qr/samples have no metric "lwlock_waits".* knob/s,
	'a metric that these servers lack');

# The slower build gets less done in a round, and so has less of every total.
my $writer = knob_workload();
spew("$writer/setup.sql", 'CREATE TABLE t ();');
spew("$writer/write.sql", "INSERT INTO t SELECT FROM generate_series(1, current_setting('default_statistics_target')::int) n HAVING count(n) > 0;");
spew("$writer/workload.ini", "[workload]\nformat = 1\nsetup = setup.sql\nscripts = write.sql\n[ratios]\nthousands = write_transactions / 1000\n"
	  . "[settings]\nsynchronous_commit = off\n");
my @pair = ('--repo', $repo, '-w', $writer, qw(--round 20ms --margin 30 --json --builds), "git:$good,git:$bad");
is_deeply([ @{ pgdyno_json('bisect', @pair, '--metric', $_) }{qw(verdict metric_per)} ], [ 'same', 'transactions' ], "$_ is judged for each transaction")
  for qw(write_transactions thousands);
$result = pgdyno_json('bisect', @pair, qw(--metric transactions));
is_deeply(found($result), ["step slower git:$good git:$bad"], 'fewer transactions are slower');

# As if a backend of the culprit had been killed in the first comparison
store_query("UPDATE cell SET description = json_set(description, '\$.failure', json_object('side', 1, 'error', 'killed'))"
	  . " WHERE result = '$result->{id}' AND cell = 0");
$result = pgdyno_json(qw(report --format json));
is_deeply([ @$result{qw(untested unreliable)} ], [ [], [ { id => "git:$bad", error => 'killed' } ] ], 'a culprit that failed once is not called untested');

my $latin1 = temp_dir() . "/caf\xe9";
spew("$latin1/\xe9.sql", 'SELECT 1;');
my ($begun) = must_run('env', '-C', $latin1, $PGDYNO, 'bisect', '--repo', $repo, '--good', $merge, '--bad', $bad, '--script', "\xe9.sql",
	qw(--metric write_transactions --round 10ms --budget 1ms --json)) =~ /"id": "(\S+)"/;
is(pgdyno_json(qw(bisect --json --resume), $begun)->{verdict}, 'same', 'a bisect resumes among names that are not UTF-8');

git(qw(bisect start --first-parent), $bad, $good);
like(git(qw(bisect run), $PGDYNO, 'compare', "git:$good", 'git:.', @work, qw(--check --margin 50)),
	qr/^$merge is the first bad commit/m, 'git bisect run works too');

done_testing();
