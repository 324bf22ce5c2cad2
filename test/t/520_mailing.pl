# What a report holds for its reader, what it keeps private, and its reproduction.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoReport;
use DynoTest;
use JSON::PP qw(encode_json);
use Test::More;

new_home();
my $stock = build_prefix('stock');
my $secret = temp_dir() . '/private dir';
my $cwd = temp_dir();
chdir $cwd or die "chdir: $!\n";
spew("$secret/$_/unused", q{}) && symlink $stock, "$secret/$_/install" for qw(a b);
spew("$secret/setup.sql", "\\ir parts/table.sql\nINSERT INTO t SELECT generate_series(1, :rows);\n");
spew("$secret/parts/table.sql", "CREATE TABLE t (n int PRIMARY KEY);\n");
my $long = 'SELECT 1 / (count(*) = :rows)::int, ' . join(', ', map { "max(n + $_)" } 1 .. 9) . " FROM t WHERE '/a/b/c' <> '';\n";
spew('count.sql', $long);
my @once = qw(--no-relink --round 20ms --budget 1ms);

my $text = must_pgdyno('compare', "$secret/a/install", "$secret/b/install", '--setup', "$secret/setup.sql", '--script', "$cwd/count.sql",
	'-c', q{SELECT '/x/y/z'}, qw(-D rows=7 --set work_mem=5MB --set-b jit=off), @once);
like($text =~ s/ \\\n +/ /gr, qr{^ +pgdyno compare a/install b/install --setup setup.sql --script \./count.sql -c .*'/x/y/z'.* -D rows=7}m, 'a report has the command');
like($text, qr/^Settings: work_mem=5MB$/m, '... the settings');
like($text, qr/^count.sql \(script\):\n {4}\Q$long\E/m, '... the script as it is');
like($text, qr/^parts\/table.sql \(input\):\n {4}CREATE TABLE t/m, '... and the set-up, with what it includes');
like(must_pgdyno(qw(report --format mail)), qr/^ {4}SELECT 1 .*\d\),\n {4}max.*--reproduce/ms, 'a mail folds long lines at spaces, and says so');

# The host and the command line are given values that could not occur by chance.
my $export = exported();
@{ $export->{pgdyno_result}{machine} }{qw(host kernel_command_line)} = qw(box17.example.invalid root=UUID=4711);
push @{ $export->{pgdyno_result}{plan}{work}{command} }, qw(--host box17.example.invalid);
$export->{pgdyno_result}{id} = '20260101-000000-0000';
must_pgdyno('import', spew('remote.json', encode_json($export)));
my $private = qr/private dir|\Q$cwd\E|\Q$stock\E|box17|4711/;
unlike(must_pgdyno(qw(report 20260101 --format), $_), $private, "$_ has no paths, host or kernel command line") for qw(text mail html);
like(must_pgdyno(qw(report 20260101 --format html --local-details)), qr/(?=.*private dir)(?=.*box17)(?=.*4711)/s, '... unless asked');
like(must_pgdyno(qw(report 20260101 --format json)), qr/(?=.*private dir)(?=.*box17)(?=.*4711)/s, 'the JSON keeps them');

# Returns what run.sh printed for the latest result.
sub reproduce
{
	my ($name, $builds, @id) = @_;
	my $dir = temp_dir() . '/a copy';
	must_pgdyno('report', @id, '--reproduce', $dir);
	my $job = run(as_ordinary_user('env', 'DURATION=1', 'sh', "$dir/run.sh", ("$cwd/build/bin") x $builds));
	is($job->{status}, 0, "$name is reproduced") or diag $job->{err};
	return $job->{out};
}

# An ordinary user may not be able to reach the cache.
must_run(qw(cp -a), $stock, 'build');
like(reproduce('a comparison', 2, '20260101'), qr/== A: count.sql.*^tps.*== A: SELECT.*== B: count.sql.*^tps/ms, '... on each side');
fails_like([ qw(report --reproduce), $secret ], 2, qr/not empty/, 'a directory in use');
$export->{pgdyno_result}{plan}{work}{files}{'../../escape'} = { role => 'script', text => 'x' };
$export->{pgdyno_result}{id} = '20260102-000000-0000';
must_pgdyno('import', spew('escape.json', encode_json($export)));
fails_like([ qw(report 20260102 --reproduce), "$cwd/deep/er" ], 2, qr/file named/, 'a name that leads out of the directory');
ok(!-e "$cwd/deep/escape", '... is not written');

my @table = ('--setup', "$secret/setup.sql", qw(-D rows=1));
spew('load.sql', "INSERT INTO t SELECT generate_series(2, 60000);\n");
for (
	[ qr/^time: \d+ ms/m, '--program', 'pg_dump --table t', '-c', 'COPY t TO STDOUT', qw(--auth scram) ],
	[ qr/^planning time: [\d.]+ ms for SELECT/m, qw(--script count.sql --plan-only) ],
	[ qr/^rate limit schedule lag.*^average connection/ms, qw(--script count.sql --rate 50 --connect --standby sync) ],
	[ qr/redo starts.*redo done/s, qw(--job load.sql --measure recovery) ],
	[ qr/redo starts.*recovery stopping/s, qw(--job load.sql --measure replay) ],
	[ qr/^time: \d+ ms/m, qw(--job load.sql --measure decoding) ],
	[ qr/^time: \d+ ms/m, qw(--job load.sql --measure apply) ])
{
	my ($pattern, @work) = @{$_};
	my $result = pgdyno_json('run', $stock, @table, @work, @once, '--json');
	like(reproduce("@work", 1, $result->{id}), $pattern, '... with its figures');
}

my $repo = new_repo();
git(qw(checkout --quiet --detach));
commit('Take fewer statistics', knob(10));
my $patch = git('format-patch', '-v2', '-o', $secret, 'master');
my $patched = must_pgdyno('compare', 'git:master', "v2=git:master+$patch", '--repo', $repo, '-c', 'SELECT 1', @once) =~ s/\s+/ /gr;
like($patched, qr/ B: v2 = git:master \(PostgreSQL [\d.]+\) at commit \w{12} with v2-0001-Take-fewer-statistics.patch /, "a report names B's commit and patches");
unlike($patched, qr/private dir|\Q$repo\E/, '... but not where they lie');

done_testing();
