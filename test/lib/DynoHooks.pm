# Servers that lack some of our hooks: a source that has drifted, and a check of what the views say.
package DynoHooks;

use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoTest;
use Exporter qw(import);
use Test::More;

our @EXPORT_OK = qw(clone_upstream commit_edits drifted_code own_page_locks views_tell_the_truth);

sub clone_upstream
{
	my ($major) = @_;
	$major //= $ALL_MAJORS[0];
	my $repo = temp_dir();
	my ($cached) = glob "'$ENV{PGDYNO_HOME}'/sources/postgresql-$major.*.git";
	must_run(qw(git clone --quiet --shared), $cached, $repo);
	return $repo;
}

# Takes paths under src/, each with a function that edits $_.
sub commit_edits
{
	my ($repo, @edits) = @_;
	while (my ($path, $edit) = splice @edits, 0, 2)
	{
		local $_ = slurp("$repo/src/$path");
		$edit->() or die "there is no place for the change in $path\n";
		spew("$repo/src/$path", $_);
	}
	must_run(qw(git -c gc.auto=0 -c user.name=Generated -c user.email=test@localhost -C), $repo, qw(commit -qam Edit));
	return;
}

sub move_to_end
{
	my @functions = @_;
	for my $function (@functions)
	{
		s/^([\w *]+)\n($function\([^;{]*\))\n(\{.*?^\}\n)/$1 $2;\n/ms or return 0;
		$_ .= "\n$1\n$2\n$3";
	}
	return 1;
}

# Every comment is reworded and every list of includes grows. Functions move, and lines beside our hooks change.
sub drifted_code
{
	my $reword = sub { s{^(\t*(?:/\*| \*) )([A-Z])}{$1Note: $2}mg && s{^#include "utils/.*\n(?!#)\K}{#include "utils/elog.h"\n}m };
	return (
		'backend/storage/lmgr/lwlock.c' => sub {
			$reword->() && move_to_end(qw(LWLockAcquire LWLockWakeup LWLockQueueSelf))
			  && s/\(PG_WAIT_LWLOCK \| lock->tranche\)/(lock->tranche | PG_WAIT_LWLOCK)/ && s/proclist_delete\(&wakeup, /proclist_delete(&(wakeup), /g
			  && s/^(\t+)result = false;/$1result = (bool) 0;/mg;
		},
		'backend/storage/buffer/bufmgr.c' => sub { $reword->() && move_to_end('GetVictimBuffer') && s/^\t\tLWLockRelease\(content_lock\);\n\K/\t\tAssert(buf_hdr != NULL);\n/m },
		'backend/storage/buffer/freelist.c' => sub { s{^/\* Prototypes for}{/* Declarations of}m && move_to_end('GetAccessStrategy') },
		map { ("backend/$_.c" => $reword) } qw(access/heap/heapam commands/vacuum storage/ipc/procarray utils/init/postinit));
}

# As in 19, a buffer has no LWLock, and bufmgr.c locks pages by itself. This one just polls.
sub own_page_locks
{
	return (
		'include/storage/buf_internals.h' => sub { s/\tLWLock\t+content_lock;/\tpg_atomic_uint32 page_state;/ && s/bdesc->content_lock/bdesc->page_state/ },
		'backend/storage/buffer/buf_init.c' => sub { s/LWLockInitialize\(BufferDescriptorGetContentLock[^;]*/pg_atomic_init_u32(&buf->page_state, 0)/ },
		'backend/storage/buffer/bufmgr.c' => sub {
			s/\bLWLock(Acquire|ConditionalAcquire|Release|HeldByMe|HeldByMeInMode)(?=\((?:BufferDescriptorGetContentLock|content_lock))/Page$1/g
			  && s{^(?=#define BufHdrGetBlock)}{<<'END'}me;
#define PageState(lock) ((pg_atomic_uint32 *) (lock))
#define PageRelease(lock) pg_atomic_fetch_sub_u32(PageState(lock), PageState(lock)->value >= 0x10000 ? 0x10000 : 1)
#define PageHeldByMe(lock) (PageState(lock)->value != 0)
#define PageHeldByMeInMode(lock, mode) PageHeldByMe(lock)
#define PageAcquire(lock, mode) while (!PageConditionalAcquire(lock, mode)) pg_usleep(100)
static inline bool PageConditionalAcquire(LWLock *lock, LWLockMode mode)
{
	uint32 old = PageState(lock)->value;
	return old < (mode == LW_SHARED ? 0x10000 : 1) &&
		pg_atomic_compare_exchange_u32(PageState(lock), &old, old + (mode == LW_SHARED ? 1 : 0x10000));
}
END
		});
}

# What must be above zero after the work below, and the hooks that it needs
my @FIGURES = (
	[ 'effective_bytes FROM pg_dyno_rings', 'ring_size' ],
	[ 'buffers_reused FROM pg_dyno_rings', 'proc_start ring_event' ],
	[ 'waits FROM pg_dyno_lwlocks', 'proc_start lwlock_wait' ],
	[ 'waits FROM pg_dyno_lwlock_partitions', 'proc_start lwlock_wait' ],
	[ 'recorded FROM pg_dyno_trace_status', 'proc_start lwlock_wait' ],
	[ 'waker_pid FROM pg_dyno_trace', 'proc_start lwlock_wait' ],
	[ 'holds FROM pg_dyno_lwlock_holds', 'proc_start lwlock_wait lwlock_request lwlock_release' ],
	[ q{count FROM pg_dyno_wal_insert WHERE event = 'insertion'}, 'proc_start wal_event' ],
	[ q{count FROM pg_dyno_wal_insert WHERE event = 'group_commit_wait'}, 'proc_start wal_event lwlock_wait' ],
	[ q{count + 1 FROM pg_dyno_wal_insert WHERE event = 'position_spin'}, 'proc_start wal_event wal_spinlock' ],
	[ 'acquisitions FROM pg_dyno_procarray', 'proc_start procarray_purpose' ],
	[ 'waits FROM pg_dyno_procarray', 'proc_start procarray_purpose lwlock_wait' ],
	[ 'snapshots_built FROM pg_dyno_procarray', 'proc_start procarray_event' ]);

my %SETTINGS = (ring_size => 'ring_bulkread', ring_threshold => 'ring_scan_threshold', lwlock_request => 'count_acquisitions',
	wal_lock_count => 'wal_insert_locks', hot_update => 'hot_updates', page_pruning => 'page_pruning',
	fast_path => 'fast_path_locks', snapshot_reuse => 'snapshot_reuse', group_clear => 'group_clear');

# Each figure is either counted, or else is NULL or an error that names a missing hook. Returns the cluster.
sub views_tell_the_truth
{
	my ($name, $prefix, @missing) = @_;
	my %missing = map { $_ => 1 } @missing;
	my $cluster = create_cluster('subset', $prefix, 'shared_buffers=16MB', 'dyno.trace=on',
		(grep { $missing{$_} } qw(lwlock_wait lwlock_request lwlock_release)) ? () : 'dyno.time_holds=on');
	is(sql($cluster, 'SELECT hook FROM pg_dyno_hooks WHERE NOT present'), join("\n", @missing), "$name: what is missing is listed");
	my %settings = map { $_ => 1 } split /\n/, sql($cluster, 'SELECT name FROM pg_settings');
	is_deeply([ grep { !$settings{"dyno.$SETTINGS{$_}"} } sort keys %SETTINGS ], [ grep { $SETTINGS{$_} } sort @missing ], "$name: ... and has no setting");

	install_locker($cluster, $prefix);
	sql($cluster, q{CREATE TABLE t AS SELECT repeat('x', 1000) AS pad FROM generate_series(1, 20000)});
	my ($watcher, $holder, $waiter) = my @sessions = map { session($cluster) } 1 .. 3;
	ask($waiter, q{INSERT INTO t VALUES ('');});
	for ([ 'WALWrite', q{INSERT INTO t VALUES ('')} ], [ 'PredicateLockManager', q{SELECT take('PredicateLockManager', 0, 'shared')} ])
	{
		my $cue = hold($holder, "take('$_->[0]', 0, 'exclusive', CUE)");
		$waiter->{in} .= "$_->[1];\n";
		await_wait($watcher, $waiter, $_->[0]);
		release($cue);
		ask($waiter, q{});
	}
	my $cue = hold($holder, q{take('ProcArray', 0, 'shared', CUE)});
	$waiter->{in} .= "INSERT INTO t VALUES ('');\n";
	await_wait($watcher, $waiter, 'ProcArray');
	release($cue);
	ask($_, q{}) for @sessions;

	my @untrue;
	for my $figure (@FIGURES)
	{
		my ($column, $rest) = split / (?=FROM)/, $figure->[0];
		my $lacking = join q{|}, grep { $missing{$_} } split q{ }, $figure->[1];
		my $job = pgdyno(qw(cluster psql), $cluster, qw(-- -Atqc), "SELECT sum($column) $rest");
		push @untrue, "$figure->[0]: $job->{out}$job->{err}"
		  if $lacking ? $job->{out} =~ /\d/ || $job->{err} !~ /lacks pg_dyno's hook "(?:$lacking)"/ : $job->{out} !~ /^[1-9]/;
	}
	is_deeply(\@untrue, [], "$name: each view counts, or says why it cannot") or diag @untrue;
	$_->{in} .= "\\q\n" for @sessions;
	finish($_) for @sessions;
	return $cluster;
}

1;
