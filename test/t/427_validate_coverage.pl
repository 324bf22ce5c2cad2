# pgdyno validate: finding the workloads that run a patch, and saying what did not run.
# The source is a stand-in with one real module, which real servers load.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoReport;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

new_home();
my $repo = new_repo();
my $stock = build_prefix('stock');

my %sources = ('contrib/toy/toy.h' => <<'HEADER', 'contrib/toy/toy.c' => <<'SOURCE');
#define STEPS 1000

static inline int
mix(int state, int step)
{
	return state * 31 + step;
}
HEADER
#include "postgres.h"
#include "fmgr.h"
#include "toy.h"

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(common);
PG_FUNCTION_INFO_V1(other);
PG_FUNCTION_INFO_V1(rare); PG_FUNCTION_INFO_V1(tested);

static volatile int sink;
int first_step = 1;

Datum
common(PG_FUNCTION_ARGS)
{
	/* start */
	if (PG_GETARG_INT32(0) < 0)
		elog(ERROR, "negative");
	if (PG_GETARG_INT32(0) == 7)
	{
		sink = 7;
	}
	for (int i = first_step; i < STEPS; i++)
		sink = mix(sink, i);
	PG_RETURN_VOID();
}

Datum
other(PG_FUNCTION_ARGS)
{
	sink = 2;
	PG_RETURN_VOID();
}

Datum
rare(PG_FUNCTION_ARGS)
{
	sink = 3;
	PG_RETURN_VOID();
}

Datum
tested(PG_FUNCTION_ARGS)
{
	sink = PG_GETARG_INT32(0);
	PG_RETURN_VOID();
}
SOURCE

my $create = join "\n", map { "CREATE FUNCTION $_(int) RETURNS void LANGUAGE c AS 'toy';" } qw(common other rare tested);
commit('Add a module', %sources, suite('regress', 'toy'), 'src/test/isolation/Makefile' => "check:\n",
	test('regress', 'toy', "$create\nSELECT common(1) AS x \\gset", q{}),
	Makefile => slurp("$repo/Makefile") =~ s{\z}{\tcp contrib/toy/toy.so '\$(to)/lib'\n}r =~ s/^world-bin: knob\n\K/\t\$(MAKE) -C contrib\/toy\n/mr,
	'contrib/toy/data/numbers.data' => join(q{}, map { "$_\n" } 1 .. 2000),
	'contrib/toy/sql/shared.sql' => "$create\nCREATE TABLE numbers (n int);\n\\copy numbers from 'data/numbers.data'\nCREATE TABLE unused ();\n",
	'contrib/toy/sql/calls.sql' => <<'TEST',
SET work_mem = '1MB';
CREATE TEMP VIEW evens AS SELECT 2 * n AS n FROM numbers;
SELECT tested(1);
SELECT count(tested(n)) FROM evens;
SELECT count(tested(n / (5000 - n))) FROM generate_series(1, 5000) n;
TEST
	(map { ("contrib/toy/expected/$_.out" => q{}) } qw(shared calls)),
	'contrib/toy/Makefile' => <<"END" . check_rule('../..', qw(shared calls)));
-include ../../src/Makefile.custom
toy.so: toy.o
	cc -shared \$(LDFLAGS) toy.o -o \$@
toy.o: toy.c toy.h
	mkdir -p .deps
	cc -O2 -g -fPIC -D_GNU_SOURCE -I'$stock/include/server' \$(COPT) -c toy.c -MMD -MF .deps/toy.Po
END

my $suite = temp_dir();
spew("$suite/create.sql", "$create\n\\set path :files/one\nCOPY (SELECT 1) TO :'path';");
my %queries = (heavy => 'common(1) FROM generate_series(1, 50)', light => 'common(1)', broken => 'common(-1)', elsewhere => q{other(pg_read_file('files/one')::int)});
for my $name (keys %queries)
{
	spew("$suite/toys/$name/script.sql", "SELECT $queries{$name};");
	spew("$suite/toys/$name/workload.ini", "[workload]\nformat = 1\nsetup = ../../create.sql\nscripts = script.sql\n");
}
my @suite = ('--suite', $suite, qw(--area toys));
my @brief = qw(--tests none --budget 1ms --round 10ms);

# "edit" changes $_, which is each of the sources in turn.
sub validate
{
	my ($edit, @args) = @_;
	my %edited = (%sources, 'contrib/toy/sql/calls.sql' => git(qw(show master:contrib/toy/sql/calls.sql)) . "\n");
	$edit->() for values %edited;
	git(qw(checkout --quiet --detach master));
	commit('Change', %edited);
	my $job = pgdyno(qw(validate --json --no-counters --repo), $repo, '--expose', $stock, @args, git('format-patch', '-o', temp_dir(), 'master'));
	my $result = decode_json($job->{out} || die "$job->{err}\n");
	my $reply = must_pgdyno('report');
	is_deeply([ $job->{status}, grep { !/^[ -~]{0,72}$/ } split /\n/, $reply ], [0], "$result->{verdict}: exit status 0, and ASCII in 72 columns");
	return {
		%{$result},
		said => $job->{err},
		reply => $reply =~ s/\s+/ /gr,
		timed => join(q{ }, map { $_->{workload}{name} } @{ $result->{cells} }),
		functions => { map { $_->{name} => $_ } @{ $result->{coverage}{functions} } } };
}

sub line_counts
{
	my ($result) = @_;
	return [ @{ $result->{coverage} }{qw(changed_lines compiled_lines tested_lines measured_lines)} ];
}

sub workloads_of
{
	my ($result) = @_;
	return { map { $_->{name} => join q{ }, sort @{ $_->{workloads} } } values %{ $result->{functions} } };
}

my $result = validate(sub { s{/\* start \*/}{for (int i = 0; i < 50000; i++) sink++;} || return; s/sink = 3;/sink = 4;/ }, @suite, qw(--round 20ms));
is($result->{verdict}, 'slower', 'a slowdown is found with no work named');
is($result->{timed}, 'heavy light', '... by timing only the workloads that run it');
is_deeply(workloads_of($result), { common => 'heavy light', rare => q{} }, '... which each function names');
is_deeply(line_counts($result), [ 2, 2, 1, 1 ], 'lines that were changed, compiled, tested and measured');
is_deeply([ map { 0 + $result->{functions}{$_}{tested} } qw(common rare) ], [ 1, 0 ], 'the tests ran one of the functions');
is_deeply($result->{coverage}{untested}, [ { file => 'contrib/toy/toy.c', lines => [ [ 38, 38 ] ] } ], '... and the line of the other is listed');
cmp_ok($result->{functions}{common}{instructions}{share}, '>', 0.9, "the function's share of its workload");
like($result->{reply}, $_, "the reply has $_")
  for qr/^[^:]*It adds [\d.]+% to the instructions of heavy[^:]* common adds most\. Not all of its changes are known to have run/, qr{No test ran these changed lines: - contrib/toy/toy.c:38 },
  qr/NOT MEASURED: rare \(toy.c\)/, qr/could not be counted on the base: broken\./, qr/- common: from [\d,]+ to [\d,]+ \(\+[\d.]+%\); [\d.]+% of heavy/;
has_fields($result->{functions}{common}, 'name file compiled tested workloads edited needs_measuring measured unmeasured_lines instructions', 'a function');
has_fields($result->{coverage}{counted}[0], 'name test instructions_ratio share timed error', 'a counted workload');
reports_ok('coverage');

$result = validate(sub { s/sink = 3;/sink = 4;/ }, @suite, @brief);
is_deeply([ @{$result}{qw(verdict timed)} ], [ 'not measured', q{} ], 'code that no workload runs');
like($result->{reply}, qr/^The series was not measured\. No measured workload ran rare\./, '... is named in the headline');
unlike($result->{said}, qr/with assertions/, '--tests none makes no build with assertions');
like($result->{reply}, qr/no new warnings, in a build without assertions/, '... and the reply says so');
like($result->{reply}, qr{the tests in contrib/toy were searched, and gave no usable statement\.}, '... as it does of the search in the tests');

my $spin = sub { s/sink = PG_GETARG_INT32\(0\);/for (int i = 0; i < 2000; i++) sink++;/ };
$result = validate($spin, @suite, qw(--tests none --round 20ms));
is_deeply([ @{$result}{qw(verdict timed)} ], [ 'slower', 'test-calls-1' ], 'a function that only a regression test runs is measured with a statement of it');
is_deeply($result->{coverage}{test_search}, { searched => ['contrib/toy'], found => 2, tried => 1, failed => 0, error => undef }, '... one that does not fail');
is($result->{coverage}{counted}[0]{test}, 'contrib/toy/sql/calls.sql', '... whose script is named');
my %text = map { $_->{role} => $_->{text} } values %{ $result->{work}{files} };
is($text{script}, "-- From contrib/toy/sql/calls.sql\nBEGIN;\nSET work_mem = '1MB';\nSELECT count(tested(n)) FROM evens;\nROLLBACK;\n", '... the one that calls it most');
like($text{'set-up'}, qr/\ACREATE FUNCTION tested.*\nCREATE TABLE numbers.*\nCOPY numbers FROM stdin;\n(?:\d+\n){2000}\\\.\nCREATE VIEW evens.*\n\z/, '... after just what it needs');

$result = validate(sub { s/sink = 7;/sink = 8;/ || s/^SET work_mem.*\n\K/SELECT common(7);\nSELECT common(2) FROM numbers;\n/m }, @suite, @brief);
is_deeply([ $result->{verdict}, 0 + $result->{coverage}{complete} ], [ 'inconclusive', 1 ], "the series' own test runs a branch that the suite misses");

$result = validate(sub { $spin->() || s/^SET work_mem.*\n\K/DO 'BEGIN CREATE TABLE hidden AS SELECT 1 n; END';\nSELECT tested(n) FROM hidden;\n/m }, @suite, @brief);
is_deeply([ $result->{timed}, @{ $result->{coverage}{test_search} }{qw(tried failed)} ], [ 'test-calls-2', 2, 1 ], 'a statement that fails apart from its test is passed over');
like($result->{reply}, qr/pgdyno tried 2\. Of those, 1 could not be repeated on both builds\./, '... as the reply says');

$result = validate(sub { s/sink = 7;/sink = 8;/; s/elog\(ERROR, "negative"/elog(ERROR, "below zero"/ }, @suite, @brief);
is($result->{verdict}, 'not measured', 'a branch that is not taken, in a function that runs');
is_deeply($result->{functions}{common}{unmeasured_lines}, [ [ 21, 21 ] ], '... is named, and an error path is not');

$result = validate(sub { s/sink = 2;/sink = 5;/ }, @suite, @brief);
is_deeply([ @{$result}{qw(verdict timed)}, 0 + $result->{coverage}{complete} ], [ 'inconclusive', 'elsewhere', 1 ], 'a change that runs in full');

$result = validate(sub { s/STEPS 1000/STEPS 2000/ }, @suite, @brief);
is_deeply(workloads_of($result), { common => 'heavy light' }, 'a macro counts through the function whose code it changes');
$result = validate(sub { s/state \* 31/state * state * 31/ }, @suite, @brief);
is_deeply(workloads_of($result), { mix => 'heavy light' }, 'an inlined function counts through its lines');
cmp_ok($result->{functions}{mix}{instructions}{effect}, '>', 0, '... which show its new instructions');

$result = validate(sub { s{/\* start \*/}{/*\n * This moves the line of elog().\n */} }, @suite, @brief);
is_deeply([ @{$result}{qw(verdict timed)}, $result->{coverage}{counted}, line_counts($result) ], [ 'same', q{}, [], [ 0, 0, 0, 0 ] ], 'a comment is the same at once');
like($result->{reply}, qr/^The series leaves the object code as it is/, '... and the reply says why');

$result = validate(sub { s/first_step = 1/first_step = 900/ }, @suite, @brief);
is_deeply([ @{$result}{qw(verdict timed)}, scalar @{ $result->{coverage}{counted} } ], [ 'not measured', 'heavy light', 3 ],
	'for a change to data, all is counted, and what moved is timed');

my @own = ('--setup', "$suite/create.sql", '-c', 'SELECT common(1)', @brief);
$result = validate(sub { s/sink = 2;/sink = 5;/ }, @own);
is_deeply([ $result->{verdict}, scalar @{ $result->{cells} } ], [ 'not measured', 1 ], "the user's own query misses the patch");
like($result->{reply}, qr/^The series was not fully measured\. No measured workload ran other\./, '... as the reply warns');
$result = validate(sub { s/sink = 2;/sink = 5;/ }, @own, '--no-coverage');
is_deeply([ $result->{verdict}, $result->{coverage}{measured_lines} ], [ 'not measured', undef ], '--no-coverage');
like($result->{reply}, qr/^[^:]*It is not known whether the workloads run the changed code, because --no-coverage/, '... claims nothing');

done_testing();
