# A real sshd on loopback, with keys and a home of its own, as the host "bench1".
package DynoSsh;

use strict;
use warnings FATAL => 'all';

use DynoTest;
use Exporter qw(import);
use IO::Socket::INET;
use Test::More;

our @EXPORT = qw(need_programs need_sshd start_sshd free_port install_wrapped cut_connection);

my $dir;

END
{
	local $?;
	kill 'TERM', grep { (eval { slurp("/proc/$_/cmdline") } // '') =~ /\Q$dir\E/ } split ' ', slurp("$dir/relays")
	  if $dir && -e "$dir/relays";
}

# Call it before any test. CI must run every test, so there it dies and does not skip.
sub need_programs
{
	my ($packages, @programs) = @_;
	my @dirs = (split(/:/, $ENV{PATH}), '/usr/sbin');
	my @missing = grep { my $program = $_; !grep { -x } $program =~ m{^/} ? $program : map { "$_/$program" } @dirs } @programs;
	return unless @missing;
	my $reason = "not installed: @missing (Debian's packages: $packages)";
	die "$reason\n" if ($ENV{CI} // '') eq 'true';
	return plan skip_all => $reason;
}

sub need_sshd { return need_programs('openssh-server openssh-client', qw(/usr/sbin/sshd ssh ssh-keygen)) }

sub free_port { return IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 1)->sockport }

# On SIGUSR1 it hangs up on ssh and keeps sshd waiting, as a broken network would.
my $relay = <<'END';
use IO::Select;
use IO::Socket::INET;
my ($dir) = $0 =~ m{(.*)/};
open my $port, '<', "$dir/port";
my $server = IO::Socket::INET->new('127.0.0.1:' . <$port>) or exit 1;
open my $pids, '>>', "$dir/relays";
print $pids "$$\n";
close $pids;
$SIG{USR1} = sub { $SIG{HUP} = 'IGNORE'; close $_ for \*STDIN, \*STDOUT, \*STDERR; sleep 600; exit };
my $select = IO::Select->new(\*STDIN, $server);
while (1)
{
	for my $from ($select->can_read)
	{
		sysread($from, my $bytes, 65536) or exit;
		print { $from == $server ? \*STDOUT : $server } $bytes;
		STDOUT->flush;
	}
}
END

# Returns the host's home. Its "port" file says where connections go.
sub start_sshd
{
	$dir = temp_dir();
	my $port = free_port();
	must_run(qw(ssh-keygen -q -t ed25519 -N), '', '-f', "$dir/$_") for qw(host_key user_key);
	spew("$dir/port", $port);
	spew("$dir/relay", $relay);
	spew("$dir/known_hosts", 'bench1 ' . slurp("$dir/host_key.pub"));
	spew("$dir/ssh_config", <<"END");
ProxyCommand $^X $dir/relay
IdentityFile $dir/user_key
IdentitiesOnly yes
UserKnownHostsFile $dir/known_hosts
StrictHostKeyChecking yes
END
	spew("$dir/sshd_config", <<"END");
ListenAddress 127.0.0.1:$port
HostKey $dir/host_key
AuthorizedKeysFile $dir/user_key.pub
PidFile none
StrictModes no
PasswordAuthentication no
SetEnv HOME=$dir PGDYNO_HOME=$dir/home PGDYNO_LOCK=$dir/measuring.lock PATH=/usr/bin:/bin ASAN_OPTIONS=$ENV{ASAN_OPTIONS} UBSAN_OPTIONS=$ENV{UBSAN_OPTIONS}
END

	# Root's sshd insists on this directory, which its service would make.
	mkdir '/run/sshd' if $> == 0;
	my $sshd = start(qw(/usr/sbin/sshd -D -f), "$dir/sshd_config", '-E', spew("$dir/sshd.log", ''));
	wait_until('sshd listens', sub { slurp("$dir/sshd.log") =~ /Server listening/ or !$sshd->{harness}->pumpable and die slurp("$dir/sshd.log") });
	$ENV{PGDYNO_SSH} = "ssh -F $dir/ssh_config";
	return $dir;
}

# Gives the host a pgdyno that sees what these options of bwrap show it.
sub install_wrapped
{
	unlink "$dir/.local/bin/pgdyno";
	return spew("$dir/.local/bin/pgdyno", "#!/bin/sh\necho 'Words of a login script'\nexec bwrap --dev-bind / / @{[ map { qq{'$_'} } @_, $PGDYNO ]} \"\$@\"\n", 0755);
}

sub cut_connection { return kill 'USR1', (split ' ', slurp("$dir/relays"))[-1] }

1;
