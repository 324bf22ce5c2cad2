# pgdyno validate: building, testing and measuring, and the sandbox around them.
# The source is a stand-in; its servers and its pg_regress are real.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoReport;
use DynoSandbox qw(without_bwrap without_landlock);
use DynoTest;
use IO::Socket::INET;
use JSON::PP qw(decode_json);
use Test::More;

my $home = new_home();
my $repo = new_repo();
my $stock = build_prefix('stock');
my $dir = temp_dir();

sub knob_test
{
	return test('regress', 'knob', "SELECT current_setting('default_statistics_target') AS n \\gset\n\\echo :n", "$_[0]\n");
}

my $makefile = slurp("$repo/Makefile") . "check-world:\n\t\$(MAKE) -C src/test/regress check\n\tls src/test/recovery/t\n";
my $old_warning = "#warning old\n";
commit('Add tests', suite('regress', 'knob'), suite('isolation', 'broken'), knob_test(100), Makefile => $makefile,
	test('isolation', 'broken', '\echo is', "should be\n"), 'knob.c' => $old_warning . (knob(100))[1],
	'src/test/recovery/t/1.pl' => "kill 'STOP', \$pid;\n", 'src/test/recovery/t/2.pl' => "ok(1);\n");

# Each argument is a commit's files.
sub patches
{
	git(qw(checkout --quiet --detach master));
	commit('Change', %$_) for @_;
	return split /\n/, git('format-patch', '-o', temp_dir(), 'master');
}

sub knob_is { return { 'knob.c' => $old_warning . (knob($_[0]))[1], knob_test($_[0]) } }

my @pgdyno = ($PGDYNO);

sub validate
{
	my $job = run(@pgdyno, qw(validate --json --repo), $repo, '--expose', $stock, @_);
	my $result = decode_json($job->{out} || die $job->{err});
	my $reply = must_pgdyno('report');
	is_deeply([ grep { !/^[ -~]{0,72}$/ } split /\n/, $reply ], [], "$result->{verdict}: the reply is ASCII in 72 columns");
	return { %$result, exit => $job->{status}, said => $job->{err}, reply => $reply =~ s/\s+/ /gr };
}

sub failures { return { map { $_->{name} => $_->{on_base} } @{ $_[0]{tests}{failures} } } }

my @work = ('-w', knob_workload(), qw(--round 0.1s));

my $result = validate(@work, '--each', patches(knob_is(10000), { 'knob.c' => 'not C' }, knob_is(2000)));
is_deeply([ @$result{qw(verdict exit)} ], [ 'slower', 0 ], 'a slowdown');
reports_ok('validate');
is_deeply([ map { "$_->{verdict} " . $_->{label} =~ s/\w+, 1 client//r } @{ $result->{cells} } ],
	[ 'slower ', 'slower #1: ', 'faster #3: ' ], '--each measures each patch against the one before');
like($result->{reply}, qr/up to #2 does not build/, '... and says which it cannot');
like($result->{reply}, qr/A row marked #N compares.*with assertions disabled/, '... and how they were measured');
is_deeply($result->{build}{warnings}, [], "the base's warning is not the series'");
is_deeply([ failures($result), !!$result->{tests}{passed} ], [ { broken => 'fails' }, 1 ], "nor is the base's failure");
is($result->{tests}{suites}{'src/test/regress'}{passed}, 1, 'tests that pass are counted');
is_deeply([ grep { $_->{kind} eq 'unpinned' } @{ $result->{warnings} } ], [], 'backends are pinned') if $> != 0 || $result->{sandboxed};
cmp_ok($result->{cells}[0]{sides}[1]{metrics}{cpu_seconds}, '>', 0, "the server's CPU time is seen");
like($result->{said}, qr/the patch's code will run/, 'the user is told that the patch runs');

$result = validate('--no-measure', patches({ 'knob.c' => "\n#warning new\n$old_warning" . (knob(7))[1],
			test('isolation', 'broken', '\echo is', "ought to be\n") }));
is_deeply([ @$result{qw(verdict exit)} ], [ 'fails tests', 1 ], 'a failing test');
is_deeply(failures($result), { knob => 'passes', broken => 'fails differently' }, '... is told from the base');
like($result->{reply}, qr{regress/knob: .* -100 \+7 }, '... and has its diff');
like("@{ $result->{build}{warnings} }", qr/^knob.c:2:2: warning: [^:]*new[^:]*$/, 'a new warning, and not one that moved');

$result = validate('--no-measure', patches({ test('regress', 'knob', q{COPY (SELECT) TO PROGRAM 'kill -SEGV $PPID';}, '') }));
is($result->{verdict}, 'crashes', 'a crash');
like($result->{reply}, qr/terminated by signal 11.*Failed process was running: COPY/, '... with its cause');
has_fields($result->{tests}, 'run passed suites failures crash', 'tests');
has_fields($result->{tests}{failures}[0], 'suite name diff on_base', 'a failure');

$result = validate(@work, patches({ 'knob.c' => "int main(void) { return missing; }\n" }));
is_deeply([ @$result{qw(verdict exit cells)} ], [ 'does not build', 1, [] ], 'a compile error');
like($result->{reply}, qr/knob.c:1:\d+: error: .*missing/, '... is quoted');

$result = validate(qw(--no-measure --tests world), patches({ 'src/test/regress/Makefile' => "check:\n\t\@echo 't/todo.pl (Wstat: 0 Tests: 2 Failed: 0)'; echo no luck; false\n" }));
is_deeply(failures($result), { '(make)' => 'passes' }, 'a suite that cannot start has failed, and a file whose TODO passed has not');
like($result->{reply}, qr/no luck/, '... with the end of its output');
is_deeply($result->{tests}{left_out}, ['src/test/recovery/t/1.pl'], 'a test that sends SIGSTOP is listed');
like(slurp("$result->{logs}/2.log"), qr{^ls \S+\n2.pl\n}m, '... and is gone');

git(qw(checkout --quiet -b only-cassert master));
commit('Need assertions', configure => slurp("$repo/configure") . qq{case "\$*" in *cassert*) ;; *) echo configure: error: no; exit 1 ;; esac\n});
fails_like([ qw(validate --base git:only-cassert --repo), $repo, '--expose', $stock, @work, patches(knob_is(7)) ],
	1, qr/the base itself does not build/, 'a base that builds only with assertions');
is(pgdyno_json(qw(report --format json))->{status}, 'failed', '... and what was found until then is kept');
if (has_bwrap())
{
	fails_like([ qw(validate --no-measure --repo), $repo, patches({ 'src/include/postgres.h' => '1' }) ],
		1, qr/no test passes, even on the base/, 'tests that cannot run in the sandbox');
	is_deeply([ @{ pgdyno_json(qw(report --format json)) }{qw(status verdict)}, pgdyno_json(qw(report --format json))->{tests}{passed} ],
		[ 'failed', 'not compiled', undef ], '... are kept, and blame nobody');
	like(must_pgdyno('report'), qr/Failing, and not compared with the base/, '... as the reply says');
	git(qw(checkout --quiet -b needs-file master));
	commit('Need a file', configure => slurp("$repo/configure") . "test -e '$stock' || { echo configure: error: missing; exit 1; }\n");
	fails_like([ qw(validate --base git:needs-file --repo), $repo, patches(knob_is(7)) ],
		1, qr/the base itself does not build.*--expose/s, 'a base that builds only outside the sandbox');
}

note 'the sandbox';
my $listener = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 9, Blocking => 0) or die $!;
my $port = $listener->sockport;
my $open = temp_dir();
chmod 0777, $open;
spew("$open/secret", "the secret\n");
my ($cached) = glob "'$home'/builds/git-*";
my @escaping = patches({ Makefile => $makefile =~ s/^knob: knob.c\n\K/<<"END"/mer });
	-touch '$open/by make'
	-cat '$open/secret'
	-perl -MIO::Socket::INET -e 'IO::Socket::INET->new("127.0.0.1:$port")'
	-touch "\$\$CCACHE_DIR/touched" '$cached/touched'
	ln -sf '$open/secret' pgdyno-link-command
	id -u
END
my @escape_args = (qw(--tests none --round 0.05s --budget 1s --script), spew("$dir/one.sql", 'SELECT 1;'), '--setup',
	spew("$dir/setup.sql", qq{COPY (SELECT) TO PROGRAM 'cat; touch "$open/by server" || true';}), @escaping);

sub escapes
{
	my ($outcome) = @_;
	my $log = slurp("$outcome->{logs}/1.log");
	unlike($log, qr/^0$/m, 'it is not built as root');
	return [ (grep { -e "$open/by $_" } qw(make server)), $log =~ /^the (secret)/m, $listener->accept ? 'network' : () ];
}

$result = validate(@escape_args);
SKIP:
{
	skip 'bubblewrap does not work here', 3 unless $result->{sandboxed};
	is_deeply(escapes($result), [], 'a patch reaches no file and no port outside');
	is_deeply([ grep { -e } "$cached/touched", "$home/ccache/touched" ], [], '... nor the caches');
}
is($result->{cells}[0]{error}, undef, '... and is measured');

SKIP:
{
	skip "with no sandbox, the patch would write into this user's caches", 4 if $> != 0;
	local $ENV{PATH} = without_bwrap('not permitted');
	@pgdyno = without_landlock($PGDYNO);
	$result = validate(@escape_args);
	like($result->{said} =~ s/\s+/ /gr, qr/NO SANDBOX, because bubblewrap does not work here: not permitted/, 'a missing sandbox is named');
	is_deeply(escapes($result), [qw(make server secret network)], '... and then the same patch gets out');
}

is_deeply([ glob "'$home'/tmp/*" ], [], 'no scratch is left');

done_testing();
