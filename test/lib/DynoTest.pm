# What the TAP tests share: a home of their own, and ways to run pgdyno.
package DynoTest;

use strict;
use warnings FATAL => 'all';

use Cwd qw(abs_path);
use Exporter qw(import);
use File::Basename qw(dirname);
use File::Path qw(make_path);
use File::Temp ();
use IPC::Run ();
use JSON::PP qw(decode_json);
use Test::More;
use Time::HiRes qw(sleep);

our @EXPORT = qw($PGDYNO $TOP @MAJORS @ALL_MAJORS temp_dir slurp spew run must_run pgdyno
  must_pgdyno pgdyno_json fails_like start finish wait_until new_home
  build_prefix create_cluster sql session ask servers_in as_ordinary_user
  give_to_ordinary_user run_parts store_query has_bwrap has_fields);

our $TOP = abs_path(dirname(__FILE__) . '/../..');
our $PGDYNO = $ENV{PGDYNO} // "$TOP/pgdyno";
our @ALL_MAJORS = reverse sort map { m{(\d+)$} } glob "'$TOP'/patches/*";

# Each costs a build, so those between the newest and the oldest are for "make check-slow".
our @MAJORS = $ENV{MAJORS} ? split(' ', $ENV{MAJORS}) : @ALL_MAJORS[ 0, -1 ];

# A test's make must not take ours for its parent. PostgreSQL's would then generate no headers.
delete @ENV{qw(MAKEFLAGS MAKELEVEL)};

my %users_env = %ENV;
my $owner = $$;
my (@homes, @running);

# Not cleaned by File::Temp: servers must be stopped first.
my $scratch = abs_path(File::Temp::tempdir('pgdyno-test-XXXX', TMPDIR => 1));
chmod 0755, $scratch;

# In files, since a test may expect a failure, and never read what was said
mkdir "$scratch/sanitizers";
chmod 01777, "$scratch/sanitizers";
$ENV{$_} = "log_path=$scratch/sanitizers/report:exitcode=99:detect_leaks=0" for qw(ASAN_OPTIONS UBSAN_OPTIONS);

# Tests assert no times, so they need not wait for each other. Benchmarks do.
$ENV{PGDYNO_LOCK} = spew("$scratch/measuring.lock", '', 0644) if $ENV{HARNESS_ACTIVE};

$SIG{INT} = $SIG{TERM} = sub { die "interrupted\n" };

END
{
	my @reports;
	if ($$ == $owner)
	{
		local $?;
		$_->kill_kill(grace => 10) for grep { $_->pumpable } @running;
		for my $home (@homes)
		{
			local $ENV{PGDYNO_HOME} = $home;
			opendir(my $dir, "$home/clusters") or next;
			pgdyno('cluster', 'destroy', $_) for grep { !/^\./ } readdir $dir;
		}
		@reports = map { slurp($_) } glob "$scratch/sanitizers/*";
		chdir '/';
		system 'chmod', '-R', 'u+w', $scratch if $> != 0;
		system 'rm', '-rf', $scratch;
	}
	diag(@reports), $? ||= 1 if @reports;
}

sub temp_dir
{
	my $dir = File::Temp::tempdir('XXXX', DIR => $scratch);
	chmod 0755, $dir;
	return $dir;
}

sub slurp
{
	my ($path) = @_;
	open(my $file, '<:raw', $path) or die "$path: $!";
	local $/;
	return scalar <$file>;
}

sub spew
{
	my ($path, $text, $mode) = @_;
	make_path(dirname($path));
	open(my $file, '>:raw', $path) or die "$path: $!";
	print $file $text;
	close $file or die "$path: $!";
	chmod $mode, $path if $mode;
	return $path;
}

# Starts a program. Its "out" and "err" grow as wait_until() pumps it.
sub start
{
	my $job = { in => '', out => '', err => '' };
	$job->{harness} =
	  IPC::Run::start([@_], \$job->{in}, \$job->{out}, \$job->{err});
	push @running, $job->{harness};
	return $job;
}

# Waits for it, and adds "status" (as a shell would give it).
sub finish
{
	my ($job) = @_;
	$job->{harness}->finish;
	my $raw = ($job->{harness}->full_results)[0];
	$job->{status} = $raw & 127 ? 128 + ($raw & 127) : $raw >> 8;
	@running = grep { $_ != $job->{harness} } @running;
	return $job;
}

sub run { return finish(start(@_)) }

sub must_run
{
	my $job = run(@_);
	die "@_: exit status $job->{status}\n$job->{err}"
	  . substr($job->{out}, -(length $job->{out} < 3000 ? length $job->{out} : 3000))
	  if $job->{status} != 0;
	chomp $job->{out};
	return $job->{out};
}

sub pgdyno { return run($PGDYNO, @_) }
sub must_pgdyno { return must_run($PGDYNO, @_) }
sub pgdyno_json { return decode_json(must_pgdyno(@_)) }

sub fails_like
{
	my ($args, $status, $pattern, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my $job = pgdyno(@$args);
	is($job->{status}, $status, "$name: exit status");
	like($job->{err}, $pattern, "$name: message");
	return $job;
}

# Pins JSON fields that only some results have. No name may ever leave a call.
sub has_fields
{
	my ($object, $fields, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	return is_deeply([ grep { !exists $object->{$_} } split ' ', $fields ], [], "the fields of $name");
}

# The limit only keeps a broken test from hanging.
sub wait_until
{
	my ($what, $condition) = @_;
	my $deadline = time + 300;
	until ($condition->())
	{
		die "gave up waiting until $what" if time > $deadline;
		$_->pump_nb for grep { $_->pumpable } @running;
		sleep 0.01;
	}
	return;
}

# Real builds are slow, so they come from the user's own cache.
sub build_prefix
{
	local %ENV = %users_env;
	push @_, "--cflags=$ENV{OLDER_CFLAGS}" if $ENV{OLDER_CFLAGS} && "@_" =~ /^dyno:(\d+)$/ && $1 != $ALL_MAJORS[0];
	return must_pgdyno('build', @_, '--accept-minor');
}

# Makes an empty home the current one. It shares only the caches.
sub new_home
{
	my (%options) = @_;
	my $home = $options{path} // temp_dir();
	make_path($home);
	unless ($options{cold})
	{
		my $users_home = abs_path(build_prefix('dyno') . '/../../..');
		symlink("$users_home/$_", "$home/$_") or die "symlink: $!"
		  for qw(builds sources ccache);
	}
	push @homes, $home;
	return $ENV{PGDYNO_HOME} = $home;
}

sub create_cluster
{
	my ($name, $spec, @settings) = @_;
	must_pgdyno('cluster', 'create', $name, '--build',
		-d $spec ? $spec : build_prefix($spec),
		map { ('--set', $_) } @settings);
	return $name;
}

my @psql_options = qw(-- -Atq -v ON_ERROR_STOP=1);

# Runs the statements in one session, and returns what they printed.
sub sql
{
	my ($cluster, @statements) = @_;
	return must_pgdyno('cluster', 'psql', $cluster, @psql_options,
		map { ('-c', $_) } @statements);
}

# A session that stays open. Add to its "in" to send without waiting.
sub session
{
	my ($cluster) = @_;
	my $session = start($PGDYNO, 'cluster', 'psql', $cluster, @psql_options);
	$session->{pid} = ask($session, 'SELECT pg_backend_pid();');
	return $session;
}

sub ask
{
	my ($session, $statements) = @_;
	$session->{in} .= "$statements\n\\echo ANSWERED\n";
	wait_until(
		"the session answers $statements",
		sub {
			$session->{harness}->pumpable or die "psql ended: $session->{err}";
			$session->{out} =~ /ANSWERED\n/;
		});
	my ($answer) = $session->{out} =~ /^(.*?)\n?ANSWERED\n/s;
	$session->{out} = '';
	return $answer;
}

# Asks the current home's store, which may be in use.
sub store_query
{
	return must_run('sqlite3', '-cmd', '.timeout 10000', "$ENV{PGDYNO_HOME}/results.db", @_);
}

# The pids of the postmasters whose data lies under a directory
sub servers_in
{
	my ($dir) = @_;
	return grep {
		(eval { slurp("/proc/$_/cmdline") } // '') =~ m{postgres\0-D\0\Q$dir\E/}
	} map { m{(\d+)$} } glob '/proc/[0-9]*';
}

# A command line that runs as "nobody" if we are root.
sub as_ordinary_user
{
	return @_ if $> != 0;
	my ($uid, $gid) = (getpwnam 'nobody')[ 2, 3 ];
	return ('setpriv', "--reuid=$uid", "--regid=$gid", '--clear-groups', @_);
}

sub has_bwrap { return eval { run(qw(bwrap --dev-bind / / true))->{status} == 0 } }

sub give_to_ordinary_user
{
	must_run('chown', '-R', 'nobody:', @_) if $> == 0;
	return;
}

# For benchmarks: takes names and functions, and runs those that @ARGV names.
sub run_parts
{
	my %parts = @_;
	local $| = 1;
	for my $name (@ARGV ? @ARGV : grep { !ref } @_)
	{
		print "$name\n";
		($parts{$name} // die "there is no part $name\n")->();
	}
	return;
}

1;
