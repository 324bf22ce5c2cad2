# Searching and comparing kernels, through a real sshd. A "boot" changes the id
# and the release that the host sees; "make benchmark-kernels" has real ones.
use strict;
use warnings FATAL => 'all';

use DynoReport;
use DynoSsh;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

need_sshd();
need_programs('bubblewrap', 'bwrap');
plan skip_all => 'bubblewrap does not work here' unless has_bwrap();

my $home = new_home();
my $stock = build_prefix('stock');
my $there = start_sshd();
my $dir = temp_dir();
my $port = slurp("$there/port");

# What it does for a revision is in the file of that name.
my $hook = spew("$dir/a hook", <<"END", 0755);
#!/bin/sh
echo "\$1" >>'$dir/boots'
release=\$1 boots=yes
printf %s $port >'$there/port'
. '$dir/kernels/'"\$1"
[ \$boots = no ] || cat /proc/sys/kernel/random/uuid >'$dir/boot_id'
echo "\$release" >'$dir/osrelease'
END
spew("$dir/work/query.sql", 'SELECT 1;');

# A little noise spares the rounds that tied values need.
spew("$dir/work/workload.ini", <<'END');
[workload]
format = 1
scripts = query.sql
[metrics]
minor = SELECT split_part(pg_read_file('/proc/sys/kernel/osrelease'), '.', 2)::int + extract(microseconds FROM clock_timestamp()) % 1000 / 1e7
END
my @work = ('-w', "$dir/work", qw(--round 10ms --host bench1 --boot-timeout 2s --boot-hook), "'$hook'");
my @bisect = ('bisect', @work, '--build', $stock, qw(--metric minor));

sub kernel { return spew("$dir/kernels/$_[0]", $_[1] // '') }
sub boots { return split ' ', slurp("$dir/boots") }
sub found { return [ map { "@$_{qw(kind before first)}" } @{ $_[0]{changes} } ] }

kernel($_) for qw(6.1.1 6.9.9);
spew("$dir/boots", '');
install_wrapped();
fails_like([ @bisect, '--kernels', '6.1.1,6.9.9' ], 2, qr/the machine that pgdyno runs on/, 'this machine');
is_deeply([ boots() ], [], '... is never handed to the hook');

spew("$dir/$_", "0\n") for qw(boot_id osrelease cmdline);
install_wrapped('--ro-bind', "$dir/boot_id", '/proc/sys/kernel/random/boot_id', '--ro-bind', "$dir/osrelease", '/proc/sys/kernel/osrelease',
	'--ro-bind', "$dir/cmdline", '/proc/cmdline');

my $linux = temp_dir();
sub git { return must_run('git', '-C', $linux, qw(-c user.name=Test -c user.email=test@localhost), @_) }
git(qw(init --quiet));
my @commits = map {
	spew("$linux/init/main.c", $_);
	git(qw(add --all));
	git(qw(commit --quiet -m), "Change $_");
	my $commit = git(qw(rev-parse HEAD));
	kernel($commit, $_ == 1 ? 'exit 125' : sprintf 'release=6.%d.0-g%.12s', $_ < 4 ? 1 : 9, $commit);
	$commit;
} 0 .. 4;

# The hook breaks down in the middle of a round.
my $sound = slurp($hook);
spew($hook, $sound . "[ \$(wc -l <'$dir/boots') != 4 ] || { echo out of disk; exit 3; }\n");
my $job = fails_like([ @bisect, '--kernel', '--repo', $linux, '--good', $commits[0], '--bad', $commits[4] ], 1,
	qr/the boot hook failed for \w+: .*status 3.*out of disk/s, 'a hook that fails stops the search');
is(store_query(q{SELECT count(*) FROM sample; SELECT json_array_length(description, '$.unpaired') FROM cell}), "2\n1", '... and every sample is kept');
my $result = pgdyno_json(qw(bisect --json --resume), $job->{err} =~ /--resume (\S+)/);
is_deeply(found($result), ["step $commits[3] $commits[4]"], 'resumed, it finds the commit');
is($result->{changes}[0]{subject}, 'Change 4', '... with its subject');
like($result->{machines}{ $commits[4] }{kernel}, qr/^6\.9\.0-g/, '... and its release');
is(store_query(q{SELECT count(*) - count(DISTINCT details ->> '$.boot_id') FROM sample}), 0, 'no boot gives two samples');
like($result->{changes}[0]{reproduce},
	qr/^pgdyno compare \S+ \S+ --kernel-a $commits[3] --kernel-b $commits[4] .*--boot-hook .*--metric minor/, '... and a command repeats it');
reports_ok('kernels', "Speed relative to the good end");

my %troubles = (
	'6.2.0' => [ 'echo no compiler; exit 125', qr/cannot build this kernel.*no compiler/s ],
	'6.3.0' => [ 'release=6.9.9', qr/the wrong kernel booted: 6\.9\.9, and not 6\.3\.0/ ],
	'6.4.0' => [ "printf @{[ free_port() ]} >'$there/port'", qr/bench1 has not come up after 2 s/ ],
	'other' => [ 'release=6.1.1; echo release=6.1.1', qr/the wrong kernel booted: 6\.1\.1, which already booted for 6\.1\.1/ ]);
kernel($_, $troubles{$_}[0]) for keys %troubles;
$result = pgdyno_json(@bisect, '--json', '--kernels', join ',', '6.1.1', (sort keys %troubles), '6.9.9');
is_deeply(found($result), ['range 6.1.1 6.9.9'], 'kernels that cannot be tested are not blamed');
my %why = map { $_->{id} => $_->{error} } @{ $result->{untested} };
like($why{$_}, $troubles{$_}[1], "... and the trouble with $_ is named") for sort keys %troubles;

my @compare = ('compare', $stock, $stock, @work, qw(--kernel-a 6.1.1 --kernel-b));
kernel('6.5.0', 'boots=no');
like(pgdyno(@compare, '6.5.0')->{out}, qr/B failed.*HOST has not rebooted/s, 'a machine that stays up');
kernel('6.5.1', 'sleep 600');
fails_like([ @compare[ 0 .. $#compare - 2 ], qw(6.5.1 --kernel-b 6.5.1 --hook-timeout 1s) ], 1, qr/the boot hook failed for 6\.5\.1: .*has not ended after 1 s/, 'a hook that hangs');
kernel('vague', 'release=6.7.0');
fails_like([ @compare, 'vague' ], 2, qr/cannot verify that.*release=/s, 'a kernel that cannot be verified');

# Under this kernel the work says that it has begun, and then never ends.
kernel('6.6.0');
my $signals = temp_dir();
chmod 0777, $signals;
$job = start($PGDYNO, (grep { !m{^-w$|/work$} } @compare), qw(6.6.0 --check --json --script), "$dir/work/query.sql", '--setup', spew("$dir/hang.sql", <<"END"));
SELECT pg_read_file('/proc/sys/kernel/osrelease') ~ '^6.6' AS hangs \\gset
\\if :hangs
COPY (SELECT) TO '$signals/begun';
SELECT pg_sleep(600);
\\endif
END
wait_until('it gives up on B', sub {
		cut_connection() if unlink "$signals/begun";
		$job->{out} || !$job->{harness}->pumpable;
});
my $cell = decode_json(finish($job)->{out})->{cells}[0];
is_deeply([ $job->{status}, @$cell{qw(verdict failed_side)} ], [ 125, 'failed', 'B' ], 'a kernel that keeps losing the connection is skipped');
like($cell->{error}, qr/^3 times in a row, the connection to bench1 was lost/, '... for that reason');

spew("$dir/cmdline", "quiet pgdyno.emulated\n");
$job = pgdyno(@compare, qw(6.9.9 --check --margin 99 --budget 1ms));
like("$job->{status} $job->{out}", qr/\A125 The machine is emulated, so these times are meaningless.*^B: .*on the kernel 6\.9\.9/ms, 'emulated times');
$job = pgdyno(@compare, qw(6.9.9 --check --prepare-a true --prepare-b true --set-a shared_preload_libraries=missing));
is($job->{status}, 128, '... and a failure of A still stops git');

my $log = "$home/logs/boot-hook.log";
truncate $log, 17 << 20;
kernel('6.9.8', 'truncate -s 257M /dev/stdout; exec sleep 600');
$job = pgdyno(@compare, qw(6.9.8 --hook-timeout 30s));
like($job->{err}, qr/filled its log past the limit of 256 MB/, 'a hook that prints without end is ended');
is(-s "$log.old", 17 << 20, '... and the log of earlier boots was renamed');

# The command goes on only once most of its 30 MB of output has been freed.
my $noisy = <<'END';
yes | head -c 30000000
until [ "$(stat -L -c %b /proc/$$/fd/1)" -lt 10000 ]; do sleep 0.01; done
echo the last line; false
END
fails_like([ 'compare', $stock, $stock, '-w', "$dir/work", qw(--host bench1 --timeout 20s), map { ("--prepare-$_", $noisy) } qw(a b) ],
	1, qr/exit status 1.*the last line/s, 'the host keeps only the end of the output of --prepare-a');

fails_like([ @bisect, '--kernel', '--repo', $TOP, qw(--good HEAD --bad HEAD) ], 2, qr/is not Linux|not in a git/, 'a repository that is not Linux');
fails_like([ qw(bisect -w select-only --kernels), '1.0,2.0' ], 2, qr/needs both --boot-hook/, 'no hook');
fails_like([ qw(bisect -w select-only --boot-hook true --kernels), '1.0,2.0' ], 2, qr/never reboots/, 'no host');

done_testing();
