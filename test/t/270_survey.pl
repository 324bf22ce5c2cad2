# The suite, and pgdyno survey. test/slow/suite.pl runs every workload.
use strict;
use warnings FATAL => 'all';

use DynoReport;
use DynoTest;
use List::Util qw(uniq);
use Test::More;

my $home = new_home();
my $stock = build_prefix('stock');

my @all = @{ pgdyno_json(qw(workloads --json))->{workloads} };
cmp_ok(scalar @all, '>=', 150, 'the suite is wide');
is_deeply([ map { $_->{name} } grep { !$_->{title} } @all ], [], '... and each workload says what it runs');
my @areas = uniq map { $_->{area} } @all;
is_deeply([ grep { my $area = $_; grep { $_->{name} eq $area } @all } @areas ], [], 'no workload has the name of an area');
like(must_pgdyno(qw(workloads --area SORTS)), qr/\Asorts\n(?:  +\S.*\n?)+\z/, 'an area is listed alone');
fails_like([qw(workloads --area srots)], 2, qr/did you mean "sorts"/, 'a misspelt area');
fails_like([ 'run', $stock, qw(-w gin-insrt) ], 2, qr/did you mean "gin-insert"/, 'a misspelt workload');

fails_like([ 'survey', $stock, 'nowhere' ], 2, qr/nowhere/, 'a survey accepts the whole suite, and goes on to its SPECs');

my $result = pgdyno_json('run', $stock, qw(-w toast -w select-one --round 5ms --budget 1ms --json));
is_deeply([ sort map { $_->{workload}{name} } @{ $result->{cells} } ],
	[ sort 'select-one', map { $_->{name} } grep { $_->{area} eq 'toast' && !$_->{needs} } @all ], '-w takes an area and a name');
like(join(q{}, map { $_->{text} } grep { $_->{kind} eq 'unsupported' } @{ $result->{warnings} }),
	qr/toast-lz4 needs a build with --with-lz4/, '... and says what it skipped');
fails_like([ 'run', $stock, qw(-w toast-lz4) ], 2, qr/toast-lz4 cannot run on.*--with-lz4/s, 'a named workload is not skipped');

my $suite = temp_dir();

sub add_workload
{
	my ($name, $script, $keys) = @_;
	spew("$suite/Mine/$name/script.sql", $script);
	return spew("$suite/Mine/$name/workload.ini", "[workload]\nformat = 1\nscripts = script.sql\n" . ($keys // q{}));
}

my $repeat = q{current_setting('default_statistics_target')::int};
add_workload('digest', "SELECT length(sha256(repeat('x', 500 * $repeat)::bytea));");
add_workload('digest-again', "SELECT length(sha256(repeat('y', 400 * $repeat)::bytea));");
add_workload('steady', 'SELECT count(*) FROM generate_series(1, 2000);', "setup = setup.sql\n");
spew("$suite/Mine/steady/setup.sql", 'CREATE TABLE unread ();');
add_workload('waits', 'SELECT 1;', "always_timed = yes\n");
add_workload('future', 'SELECT future();', "needs = a function of the future\nprobe = SELECT future()\n");
add_workload('rowless', 'SELECT future();', "needs = a row\nprobe = SELECT true WHERE false\n");
fails_like([ 'workloads', '--suite', temp_dir() ], 2, qr/there is no workload under/, 'a folder with no workloads');
fails_like([ 'workloads', ('--suite', $suite) x 2 ], 2, qr/already has a workload "digest"/, 'a name that is taken');

my @survey = ('survey', $stock, $stock, '--suite', $suite, qw(--area mine --round 20ms --margin 50 --set-b default_statistics_target=1000));
$result = pgdyno_json(@survey, '--json');
my %cells = map { $_->{workload}{name} => $_ } @{ $result->{cells} };
is_deeply([ map { $cells{$_}{verdict} } qw(digest digest-again steady) ], [ 'slower', 'slower', 'not timed' ], 'what moved is timed');
cmp_ok($cells{waits}{rounds}, '>', 0, '... and so is what a count cannot see');
cmp_ok(abs($cells{steady}{instructions_ratio} - 1), '<', 0.01, 'the rest is counted');
cmp_ok($cells{digest}{instructions_ratio}, '>', 8, "the ratio is B's over A's");
is_deeply([ map { "$_->{function}: @{ $_->{workloads} }" } @{ $result->{groups} } ], ['SHA256_Transform: digest digest-again'], 'one function explains both');
is_deeply([ map { "$_->{name}: $_->{needs}" } @{ $result->{skipped} } ], [ 'future: a function of the future', 'rowless: a row' ], 'a skipped workload has its reason');
is_deeply([ @{ $result->{areas}[0] }{qw(name workloads counted timed)} ], [ 'mine', 4, 4, 3 ], 'the area is summed up');
has_fields($cells{steady}, 'label area title verdict speed_ratio always_timed is_timed instructions_a instructions_b functions command', 'a cell');
has_fields($cells{digest}{functions}[0], 'name difference', 'a function');
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/^B is slower than A in 2 .*future needs a function of the future/, 'the report');
reports_ok('survey');

my (undef, @words) = @{ $cells{digest}{command} };
is(pgdyno_json(@words, '--json')->{cells}[0]{verdict}, 'slower', "a workload's command confirms it");

my @counts = glob "'$home'/counts/*";
chdir temp_dir() or die "chdir: $!\n";
is(pgdyno(@survey, '--check')->{status}, 1, '--check fails on a slowdown');
is_deeply([ glob "'$home'/counts/*" ], \@counts, '... and the counts came from the cache, in another directory too');
is(pgdyno('survey', $stock, $stock, '--suite', $suite, qw(-w steady --check))->{status}, 0, '--check passes if nothing moved');
like(must_pgdyno('report'), qr/\ANo workload was timed/, '... and the report claims no speed');

my @long = ('survey', $stock, $stock, '--suite', $suite, qw(-w waits --round 20ms --margin 0 --budget 1h));
my $id;
for (1, 2)
{
	my $before = store_query('SELECT count(*) FROM sample');
	my $running = start($PGDYNO, @long);
	wait_until('it has samples', sub { store_query('SELECT count(*) FROM sample') > $before });
	$running->{harness}->signal('INT');
	finish($running);
	$id //= pgdyno_json(qw(report --format json))->{id};
}
is(pgdyno_json(qw(report --format json))->{id}, $id, 'an interrupted survey resumes');

add_workload('fragile', "SELECT 1 / (1000 - $repeat);");
my $job = pgdyno('survey', $stock, $stock, '--suite', $suite, qw(-w fragile -w steady --set-b default_statistics_target=1000));
is($job->{status}, 1, 'a workload fails on B');
like($job->{out}, qr/1 of the 2 workloads failed.*fragile failed on B.*division by zero/s, '... and the others go on');

done_testing();
