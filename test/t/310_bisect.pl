# pgdyno bisect on real git and real servers. test/unit/bisect_strategy.c
# tests the search on noisy data.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoReport;
use DynoTest;
use Test::More;

my $repo = new_repo();
my $home = new_home(cold => 1);
my @work = ('--repo', $repo, '-w', knob_workload(), qw(--round 10ms));

# The latest report, without its line breaks
sub sentences { return must_pgdyno('report') =~ s/\s+/ /gr }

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
like(must_pgdyno('report'), qr/inconclusive.*stopped before it had finished/s, 'a killed bisect names nobody');
commit('The branch moves on', knob(100));
fails_like([ qw(bisect --resume), $id, qw(--margin 9) ], 2, qr/"--margin" cannot be used with --resume/, 'an option that --resume would ignore');

my $result = pgdyno_json(qw(bisect --json --resume), $id);
is_deeply(found($result), ["step slower $parent $culprit"], 'the culprit, inside its merge');
my $change = $result->{changes}[0];
is_deeply([ @$change{qw(subject author speed_ratio difference)} ],
	[ 'Count "further"', 'A test', 0.01, 9900 ], '... with its subject, author and size');
is($result->{id}, $id, 'it was resumed');
is(store_query("SELECT count(*) FROM sample JOIN cell USING (result, cell) WHERE description ->> '\$.pair.a' = '$good'"
		  . " AND description ->> '\$.pair.b' = '$bad'"), 16, '... without measuring the ends again');
like(must_pgdyno('report'), qr/\ACommit @{[ substr $culprit, 0, 12 ]} "Count "further"" has higher knob than its parent,\s+@{[ substr $parent, 0, 12 ]}\.\n.* by A test/,
	'as text');
like(sentences(), qr/knob went from 100 to 10,000\. The ratio is 100 \(/, "... with the metric's own ratio");
my ($mailed) = must_pgdyno(qw(report --format mail --local-details)) =~ /^ *(pgdyno (?:.*\\\n)*.*)/m;
is(must_run('sh', '-c', "printf '%s\\n' $mailed"), must_run('sh', '-c', "printf '%s\\n' $change->{reproduce}"), 'a mail keeps its command whole');
is(join("\n", @{ $change->{reproduce_argv} }), must_run('sh', '-c', "printf '%s\\n' $change->{reproduce}"), '... and so does the JSON');
reports_ok('bisect', "Speed relative to the good end");
like(must_run('sh', '-c', $change->{reproduce} =~ s/^pgdyno/'$PGDYNO'/r), qr/^B has higher knob than A/, 'its command reproduces it');
like($change->{reproduce}, qr/ --margin=$change->{margin} /, '... at the margin that confirmed it');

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
like(sentences(), qr/The range to search had 2 builds, counting both ends\. pgdyno tried 2 builds/, 'the report says what was searched');

# As if a backend of the culprit had been killed in the first comparison
store_query("UPDATE cell SET description = json_set(description, '\$.failure', json_object('side', 1, 'error', 'killed'))"
	  . " WHERE result = '$result->{id}' AND cell = 0");
$result = pgdyno_json(qw(report --format json));
is_deeply([ @$result{qw(untested unreliable)} ], [ [], [ { id => "git:$bad", error => 'killed' } ] ], 'a culprit that failed once is not called untested');

# The value of --configure-arg is spelt like one of bisect's own options.
$change = pgdyno_json('bisect', @work, qw(--json --margin 30 --configure-arg --build=any --set geqo=off --builds), "git:$good,git:$bad")->{changes}[0];
my (undef, @argv) = @{ $change->{reproduce_argv} };
like("@argv", qr/^compare git:$good git:$bad .* --set geqo=off --configure-arg --build=any .* --margin=30 --budget=\d+s$/, 'compare reproduces a change in tps');
my $again = pgdyno_json(@argv, '--json');
is("$again->{cells}[0]{verdict} $again->{margin}", 'slower 30', '... with the same verdict');
is(store_query(q{SELECT count(DISTINCT plan ->> '$.rule'), count(plan ->> '$.rule') FROM (SELECT plan FROM result ORDER BY number DESC LIMIT 2)}), '1|2', '... by the same rule');

my $option = qr/^  (?:-\w, )?(--[\w-]+)/m;
my %in_compare = map { $_ => 1 } must_pgdyno(qw(compare --help)) =~ /$option/g;
my %repeated = map { $_ => 1 } slurp("$TOP/src/cmd/option_words.c") =~ /add_\w+\(words, "(.*?)"/g;
is_deeply([ sort grep { $in_compare{$_} && !$repeated{$_} } must_pgdyno(qw(bisect --help)) =~ /$option/g ],
	[qw(--budget --define --help --json --margin --metric --query --workload)], '... and with every option that the two commands share, some by their short names');

my $files = temp_dir();
spew("$files/setup.sql", "\\ir tables.sql\n");
spew("$files/tables.sql", "CREATE TABLE t ();\n");
$result = pgdyno_json('bisect', '--repo', $repo, '--setup', "$files/setup.sql", '--script', spew("$files/query.sql", 'SELECT 1;'),
	qw(--metric write_transactions --round 10ms --budget 1ms --json --builds), "git:$good,git:$bad");
like(sentences(), qr/git:\w+ +inconclusive - - 1 /, 'a table gives no ratio between zeros');
spew("$files/tables.sql", "CREATE TABLE t (n int);\n");
fails_like([ qw(bisect --resume), $result->{id} ], 2, qr/workload.* changed/, 'a file that the set-up includes has changed');
spew("$files/tables.sql", "CREATE TABLE t ();\n");

# An earlier pgdyno stored the options as they were typed.
store_query(qq{UPDATE result SET plan = json_set(plan, '\$.compare_options', json('["--round=10ms"]')) WHERE id = '$result->{id}'});
is(pgdyno_json(qw(bisect --json --budget 1ms --resume), $result->{id})->{id}, $result->{id}, '... and once it is restored, the bisect resumes');
is(store_query(qq{SELECT plan -> '\$.compare_options' FROM result WHERE id = '$result->{id}'}), '["--round=10ms"]', '... with its stored command');

my $latin1 = temp_dir() . "/caf\xe9";
spew("$latin1/\xe9.sql", 'SELECT 1;');
my ($begun) = must_run('env', '-C', $latin1, $PGDYNO, 'bisect', '--repo', $repo, '--good', $merge, '--bad', $bad, '--script', "\xe9.sql",
	qw(--metric write_transactions --round 10ms --budget 1ms --json)) =~ /"id": "(\S+)"/;
is(pgdyno_json(qw(bisect --json --resume), $begun)->{verdict}, 'same', 'a bisect resumes among names that are not UTF-8');

git(qw(bisect start --first-parent), $bad, $good);
like(git(qw(bisect run), $PGDYNO, 'compare', "git:$good", 'git:.', @work, qw(--check --margin 50)),
	qr/^$merge is the first bad commit/m, 'git bisect run works too');

done_testing();
