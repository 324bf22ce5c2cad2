# What pgdyno inherits from its parent, and what its children may do to it.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

my $stock = build_prefix('stock');
new_home(cold => 1);
my $dir = temp_dir();
my @work = ('--script', spew("$dir/query.sql", 'SELECT 1;'), qw(--round 10ms --budget 1ms));

sub after { my ($code) = @_; return ($^X, '-MPOSIX', '-e', "$code; exec \@ARGV", $PGDYNO) }
sub prepared { my ($command) = @_; return ('compare', $stock, $stock, @work, map { ("--prepare-$_", $command) } qw(a b)) }

my $job = run(after('$SIG{CHLD} = "IGNORE"'), 'run', $stock, @work, '--setup', spew("$dir/setup.sql", 'SELECT 1 / 0;'));
like("$job->{status} $job->{err}", qr/\A1[ ].*division[ ]by[ ]zero/sx, 'with SIGCHLD ignored, a set-up still fails');

my $deaf = '$SIG{$_} = "IGNORE" for qw(QUIT USR1 ALRM HUP PIPE);'
  . 'my $all = POSIX::SigSet->new; $all->fillset; sigprocmask(SIG_BLOCK, $all)';
$job = start(after($deaf), prepared("exec perl -e 'print STDOUT <>; close STDOUT; sleep 20' /proc/self/status >$dir/status"));
wait_until('the command runs', sub { -s "$dir/status" || !$job->{harness}->pumpable });
$job->{harness}->signal('TERM');
is(finish($job)->{status}, 143, 'a signal that was blocked still ends pgdyno');

# Perl itself ignores SIGFPE, and the C library keeps some signals to itself.
my %mask = slurp("$dir/status") =~ /^Sig(Blk|Ign):\s+\w{8}(\w{8})$/mgx;
is_deeply([ hex $mask{Blk}, hex($mask{Ign}) & 0x7fff_ff7f ], [ 0, 0 ], '... and its children start with none blocked or ignored');

$job = run(after('POSIX::close($_) for 0 .. 2'), prepared("readlink /proc/\$PPID/fd/[012] >$dir/descriptors; false"));
is(slurp("$dir/descriptors"), "/dev/null\n" x 3, 'no file of ours takes the place of a closed standard descriptor');
like(run(after('POSIX::close(1)'), '--version')->{err}, qr/Bad[ ]file[ ]descriptor/x, '... and output that is lost is an error');

# It ends once most of what it printed has been freed.
$job = pgdyno(prepared(<<'END'), qw(--timeout 20s));
yes | head -c 30000000
until [ "$(stat -L -c %b /proc/$$/fd/1)" -lt 10000 ]; do sleep 0.01; done
echo the last words; false
END
like($job->{err}, qr/exit[ ]status[ ]1.*\sy\n\s*the[ ]last[ ]words\n/sx, 'only the end of the output of --prepare-a is kept');

done_testing();
