# A bisect of Debian's kernels in a QEMU guest, with hooks/qemu.
# Usage: make benchmark-kernels [ARGS="RELEASE..."]
#
# It takes three or more, oldest first; by default, four of those that apt has.
# The work writes ten times the rows from the third on. No time is compared.
use strict;
use warnings FATAL => 'all';

use DynoSsh qw(free_port);
use DynoTest;
use Time::HiRes qw(time);

my @kernels = @ARGV ? @ARGV
  : (split ' ', must_run('sh', '-c', q{apt-cache pkgnames linux-image- | sed -n 's/^linux-image-\([0-9.]*-[0-9]*-amd64\)$/\1/p' | sort -V}))[ -4 .. -1 ];
my $later = join ', ', map { "'$_'" } @kernels[ 2 .. $#kernels ];
my $hook = "$TOP/hooks/qemu";

new_home();
my $dir = $ENV{XDG_CACHE_HOME} = temp_dir();
$ENV{GUEST_PORT} = free_port();
must_run($hook, '--setup');
$ENV{PGDYNO_SSH} = "ssh -F '$dir/pgdyno-guest/ssh_config'";
END { local $?; run($hook, '--stop') if $dir }

my $start = time;
my $result = pgdyno_json(qw(bisect --json --host pgdyno-guest --boot-hook), "'$hook'", '--kernels', join(',', @kernels),
	qw(--metric wal_bytes_per_transaction --margin 20 --round 1s --set full_page_writes=off --timeout 5min),
	'--setup', spew("$dir/setup.sql", 'CREATE TABLE t (n int);'), '--script', spew("$dir/insert.sql", <<"END"));
INSERT INTO t SELECT generate_series(1, CASE WHEN rtrim(pg_read_file('/proc/sys/kernel/osrelease'), E'\\n') IN ($later) THEN 1000 ELSE 100 END);
END
my $found = join ', ', map { "@$_{qw(kind before first)}" } @{ $result->{changes} };
printf "%s\n\n=> %s: %s, after %s boots of %d kernels, in %.0f s\n", must_pgdyno('report'), $found,
  $found eq "step @kernels[1, 2]" ? 'right' : 'WRONG', store_query(q{SELECT count(DISTINCT details ->> '$.boot_id') FROM sample}),
  scalar keys %{ $result->{machines} }, time - $start;
