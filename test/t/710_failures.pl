# A full disk, a read-only home, damaged files, large input and other locales.
# 210_compare.pl has servers that crash or hang.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoTest;
use Encode qw(encode);
use Test::More;

my $repo = new_repo();
my $stock = build_prefix('stock');
my $home = new_home(cold => 1);
my $dir = temp_dir();
my @brief = qw(--round 10ms --budget 1ms);
my @run = ('run', $stock, '-w', knob_workload(), @brief);
must_pgdyno(@run);
my $report = must_pgdyno('report');
my ($id) = $report =~ /^Result (\S+)/m;
my $store = "$home/results.db";

SKIP:
{
	my $with_room = sub { return run(qw(bwrap --dev-bind / / --size), $_[0] << 20, '--perms', '0755', '--tmpfs', "$home/tmp", $PGDYNO, @_[ 1 .. $#_ ]) };
	skip 'bubblewrap cannot make a small disk here', 13 unless has_bwrap() && $with_room->(1, '--version')->{status} == 0;

	# Only B writes, and so only B finds the disk full.
	my @compare = ('compare', $stock, $stock, qw(--check --set-b geqo=off --script),
		spew("$dir/fill.sql", "CREATE TEMP TABLE t ON COMMIT DROP AS SELECT repeat('x', 1000) FROM generate_series(1, (NOT current_setting('geqo')::bool)::int * 1000000);"));
	for my $megabytes (10, 250)
	{
		my $job = $with_room->($megabytes, @compare);
		like("$job->{status} $job->{err}", qr/^128 .*(No space left|disk is full).*pgdyno gc/s, "a full disk of $megabytes MB blames no side");
	}
	like(run('sh', '-c', 'exec "$0" report >/dev/full', $PGDYNO)->{err}, qr/No space left/, '... nor does output vanish');
	is(must_pgdyno('report', $id), $report, '... and results stay');

	my $tight = run(qw(bwrap --dev-bind / / --size), (-s $store) + 4096, '--tmpfs', $dir, 'sh', '-c',
		'cp "$0" "$1"; export PGDYNO_HOME=$1; "$2" import "$3"; "$2" report "$4"', $store, $dir, $PGDYNO, "$TOP/test/formats/export-1.json", $id);
	like("$tight->{err}$tight->{out}", qr/disk is full.*pgdyno gc.*Result $id/s, 'a store that cannot grow stays whole');

	# One page of room, which "old" takes
	my $large = pgdyno_json(@run, qw(--json --sweep), 'work_mem=' . join ',', map { "${_}MB" } 1 .. 3)->{id};
	for my $command ([ 'export', $large ], [ 'report', $large, qw(--format json) ])
	{
		for my $name (qw(old link new))
		{
			my $job = run(qw(bwrap --dev-bind / / --size 4096 --tmpfs), $dir, '--chdir', $dir, 'sh', '-c',
				'echo kept >old; ln -s old link; "$@"; ls -A; cat old', 'sh', $PGDYNO, @$command, '-o', $name);
			like("$job->{err}$job->{out}", qr/could not write "$name": No space.*\nlink\nold\nkept\n\z/s, "$command->[0] -o $name on a full disk changes nothing");
		}
	}
	spew("$dir/saved.txt", 'x' x 100_000, 0640);
	symlink 'saved.txt', "$dir/link.txt";
	must_pgdyno('report', $id, '-o', "$dir/link.txt");
	my $through_link = slurp("$dir/saved.txt");
	must_pgdyno('report', $id, '-o', "$dir/saved.txt");
	is_deeply([ slurp("$dir/saved.txt"), (stat "$dir/saved.txt")[2] & 0777, -l "$dir/link.txt" ], [ $through_link, 0640, 1 ], 'with room, links and modes stay');
	is(pgdyno('report', $id, qw(-o /dev/stdout))->{out}, $through_link, '... and a pipe can be written');
}

{
	my $program = spew(temp_dir() . '/pgdyno', slurp($PGDYNO), 0755);
	local $ENV{PGDYNO_DATADIR} = temp_dir();
	local $ENV{PGDYNO_HOME} = temp_dir();
	must_run('cp', $store, $ENV{PGDYNO_HOME});
	must_run('chmod', '-R', 'a+rX,a-w', $ENV{PGDYNO_HOME});
	is(must_run(as_ordinary_user($program, 'report', $id)), $report, 'a read-only home can be read');
	for my $args (\@run, [qw(cluster create x)], [ 'import', spew("$dir/export.json", slurp("$TOP/test/formats/export-1.json") =~ s/\d{8}-\d{6}-\K\w{4}/0000/gr) ])
	{
		my $job = run(as_ordinary_user('env', '-C', '/', $program, @$args));
		like("$job->{status} $job->{err}", qr/^1 .*set PGDYNO_HOME to a directory you can write/s, "... and $args->[0] says what to do");
	}

	for my $file_mode (0444, 0666)
	{
		local $ENV{PGDYNO_HOME} = temp_dir();
		store_query(".read '$TOP/test/formats/store-1.sql'");
		my $old_id = store_query('SELECT max(id) FROM result');
		chmod $file_mode, "$ENV{PGDYNO_HOME}/results.db";
		chmod 0555, $ENV{PGDYNO_HOME};
		like(run(as_ordinary_user($program, @$_))->{out}, qr/$old_id/, "$_->[0] reads an older store there") for ['list'], [ 'report', $old_id ];
		like(run(as_ordinary_user($program, 'import', "$dir/export.json"))->{err}, qr/readonly.*set PGDYNO_HOME/s, '... and nothing seems to be added to it');
	}
}

my $prefix = must_pgdyno(qw(build git:HEAD --repo), $repo);
unlink "$prefix/share/postgres.bki";
my $job = fails_like([ 'compare', $stock, qw(git:HEAD --check -w select-only --repo), $repo ], 128,
	qr/cached build is damaged: share\/postgres.bki is missing.*pgdyno gc/s, 'a damaged build is not taken for a bad commit');
must_pgdyno('gc');
ok(-e must_pgdyno(qw(build git:HEAD --repo), $repo) . '/share/postgres.bki', '... and the advice mends it');

truncate "$prefix/share/postgres.bki", 5;
commit('Reword a comment', 'knob.c' => (knob(100))[1] . "/* new */\n");
cmp_ok(-s must_pgdyno(qw(build git:HEAD --repo), $repo) . '/share/postgres.bki', '>', 5, 'damage is not handed on to the next commit');

git(qw(checkout --quiet -b starved));
for my $said ('cc1: out of memory allocating 9 bytes', 'Killed')
{
	commit('Fail as a starved compiler does', Makefile => "world-bin:\n\t\@echo '$said'; false\n");
	fails_like([ 'compare', $stock, qw(git:HEAD --check -w select-only --repo), $repo ], 128, qr/$said/, "\"$said\" is not a bad commit");
}
git(qw(checkout --quiet master));

# The backend goes on counting, and never looks whether its postmaster has died.
my $open = temp_dir();
chmod 0777, $open;
my @killer = ('run', $stock, '--script', spew("$dir/killer.sql", <<"END"));
COPY (SELECT) TO PROGRAM 'cat; cp postmaster.pid $open/draft; chmod a+r $open/draft; echo \$PPID >>$open/draft; kill -KILL \$(head -n 1 postmaster.pid); mv $open/draft $open/pids'\\;
DO \$\$ BEGIN LOOP END LOOP; END \$\$;
END

sub leaves_nothing
{
	my @pids = split /\n/, slurp("$open/pids");
	my $segment = (split ' ', $pids[6])[1];
	unlike(eval { slurp("/proc/$pids[-1]/cmdline") } // '', qr/postgres/, '... leaves no backend');
	unlike(slurp('/proc/sysvipc/shm'), qr/^ *\S+ +$segment /m, '... and no shared memory');
	return unlink "$open/pids";
}
fails_like([ @killer, qw(--timeout 2s) ], 1, qr/killer\.sql/, 'a postmaster that is killed');
leaves_nothing();

# Docker's root has no such capability either.
$job = start($> == 0 ? qw(setpriv --bounding-set -sys_ptrace) : (), $PGDYNO, @killer);
wait_until('the postmaster is killed', sub { -e "$open/pids" || !$job->{harness}->pumpable });
$job->{harness}->signal('INT');
is(finish($job)->{status}, 130, 'the same, and then Ctrl-C');
leaves_nothing();

fails_like([ 'run', $stock, qw(--script builtin:select-only --setup), spew("$dir/crash.sql", q{COPY (SELECT) TO PROGRAM 'kill -KILL $PPID';}) ],
	1, qr/server's log ends.*terminated by signal 9/s, 'a crash in the set-up');

# psql learns of the crash in other words than usual, or not at all.
my $kill = <<'END';
SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer' \gset
\setenv VICTIM :pid
\! kill -KILL $VICTIM; while kill -0 $VICTIM; do sleep 0.01; done
END
for my $case ([ 'unnoticed', '' ], [ 'before another error', "\\i no-such-file\n" ])
{
	fails_like([ 'run', $stock, qw(--script builtin:select-only --setup), spew("$dir/crash.sql", $kill . $case->[1]) ],
		1, qr/server's log ends.*checkpointer.*terminated by signal 9/s, "a checkpointer that is killed $case->[0]");
}
fails_like([ 'run', build_prefix('dyno'), qw(--timeout 2s --round 2s --script builtin:select-only --setup), spew("$dir/stuck.sql", <<'END') ],
ALTER VIEW pg_dyno_lwlocks RENAME TO real_lwlocks;
CREATE VIEW pg_dyno_lwlocks AS SELECT * FROM real_lwlocks WHERE (SELECT pg_sleep(600))::text = '';
END
	1, qr/has not answered a query for 2 s/, "a hang in pgdyno's own query");

my $sound = slurp($store);
store_query('PRAGMA user_version = 99');
for my $case ([ 'newer', qr/format 99.*use a newer pgdyno/s ], [ 'damaged', qr/not a database.*move it aside/s ])
{
	my $bytes = slurp($store);
	fails_like($_, 1, $case->[1], "$_->[0] with a $case->[0] store") for ['list'], \@run;
	ok(slurp($store) eq $bytes, '... which is left as it is');
	spew($store, 'x' x 5000);
}
spew($store, $sound);

spew("$dir/large/workload.ini", '#' x (2**20 + 1));
must_run('truncate', '-s', '100G', "$dir/huge");
fails_like($_->[0], 2, qr/\b$_->[1] MB/, "@{ $_->[0] }[0, -2] past its limit")
  for [ [ 'run', $stock, '-w', "$dir/large" ], 1 ], [ [ 'run', $stock, '--script', "$dir/huge" ], 64 ],
  [ [ qw(build git:HEAD --repo), $repo, '--patch', "$dir/huge" ], 64 ], [ [ 'import', '--', "$dir/huge" ], 256 ],
  [ [ 'validate', '--list', "$dir/huge" ], 512 ], [ [ 'tree', "$dir/tree", '--tarball', "$dir/huge" ], 256 ];
fails_like([ 'import', spew("$dir/many.json", '[' . '0,' x 1e7 . '0]') ], 2, qr/over 10000000 values/, 'an export of too many values');
fails_like([ qw(run stock), map { ('--script', 'builtin:select-only') } 0 .. 128 ], 2, qr/over 128 scripts/, 'too many scripts');

must_run('mkfifo', "$dir/pipe");
$job = start($PGDYNO, 'import', "$dir/pipe");
wait_until('it has the pipe open', sub { grep { (readlink // '') eq "$dir/pipe" } glob "/proc/$job->{harness}{KIDS}[0]{PID}/fd/*" });
$job->{harness}->signal('TERM');
is(finish($job)->{status}, 143, 'a pipe that nobody writes can be interrupted');

# The same work as Windows saves it, for a user whose numbers have commas
my %files = (
	'workload.ini' => "[workload]\nformat = 1\nscripts = q.sql\nsetup = s.sql\n[variables]\nMyShare = 0.25 ; a quarter\n"
	  . "[settings]\nrandom_page_cost\x{a0}= 1.5\t\t# as in postgresql.conf\n"
	  . "[metrics]\nvalue = SELECT n + current_setting('random_page_cost')::float FROM t\n",
	'q.sql' => "\\set x :MyShare * 2.0\nSELECT 1 / (:x = 0.5)::int, '\x{e9}';\n",
	's.sql' => "CREATE TABLE t AS SELECT :MyShare::float + length('\x{e9}') AS n;\n");
my $locales = temp_dir();
must_run(qw(localedef -i de_DE -f UTF-8), "$locales/de_DE.UTF-8");
local @ENV{qw(LOCPATH LC_ALL LANGUAGE)} = ($locales, 'de_DE.UTF-8', 'de');
is(must_run(qw(locale decimal_point)), ',', 'a locale with decimal commas');
for my $encoding (qw(UTF-8 UTF-16LE cp1252))
{
	spew("$dir/saved/$_", encode($encoding, ($encoding =~ /UTF/ ? "\x{feff}" : '') . $files{$_} =~ s/\n/\r\n/gr =~ s/^(\[\w+\]|format)/\U$1/mgr)) for keys %files;
	is(pgdyno_json('run', $stock, '-w', "$dir/saved", qw(--json --round 0.01s --budget 0.001))->{cells}[0]{metrics}{value}, 2.75, "$encoding with CRLF");
}
like(must_pgdyno(qw(report --format csv)), qr/,2\.75\b/, 'numbers are written with points');
is(pgdyno('run', $stock, '-w', "$dir/saved", qw(--driver pgbench --budget 1ms))->{status}, 0, "pgbench's are read");
fails_like([ @run, '--round', '0,5s' ], 2, qr/not a length of time/, 'a comma is not guessed at');

commit('Turn the knob', knob(7));
my $patch = spew("$dir/windows.patch", encode('UTF-16LE', "\x{feff}" . git(qw(show HEAD)) =~ s/$/\r/mgr . "\n"));
is(must_pgdyno(qw(build git:HEAD~ --repo), $repo, '--patch', $patch), must_pgdyno(qw(build git:HEAD --repo), $repo), '--patch takes such a file too');

done_testing();
