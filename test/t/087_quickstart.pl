# ./quickstart on a made-up machine: its PATH has mocks, and a few plain tools.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

# A package or a service's state is a file under $M. As Debian's packages do,
# installing one enables and starts its service, unless that is masked.
my %mocks = (
	'apt-cache' => 'case " $LACKS " in *" $2 "*) echo "  Candidate: (none)" ;; *) echo "  Candidate: 1" ;; esac',
	'apt-get' => <<'END',
case $* in *install*) ;; *) exit 0 ;; esac
for word; do
	case $word in
	-* | install) continue ;;
	openssh-server) units=ssh ;;
	slurmd | slurmctld) units="$word munge" ;;
	munge) units=munge ;;
	*) units= ;;
	esac
	case " $LACKS " in *" $word "*) exit 100 ;; esac
	: >"$M/installed/$word"
	for unit in $units; do
		[ -e "$M/known/$unit" ] && continue
		: >"$M/enabled/$unit"
		[ -e "$M/masked/$unit" ] || { : >"$M/running/$unit"; : >"$M/started/$unit"; }
	done
done
exit "${APT_STATUS:-0}"
END
	'dpkg-query' => '[ -e "$M/installed/$4" ] && echo install ok installed',
	systemctl => <<'END',
[ "$1" = --quiet ] && shift
for unit; do unit=${unit%.service}; done
case $NO_SYSTEMD:$1:$2 in
:* | *:is-enabled:* | *:disable:[!-]*) ;;
*) [ "$1" != mask ] || : >"$M/masked/$unit"; echo Failed to connect to bus >&2; exit 1 ;;
esac
case $1 in
is-enabled) [ -e "$M/enabled/$unit" ] && echo enabled ;;
mask) : >"$M/masked/$unit" ;;
unmask) rm -f "$M/masked/$unit" ;;
disable) rm -f "$M/enabled/$unit"; [ "$2" != --now ] || rm -f "$M/running/$unit" ;;
esac
END
	'invoke-rc.d' => 'rm -f "$M/running/$2"',
	'update-rc.d' => 'rm -f "$M/enabled/$1"',
	id => 'echo 1000',
	sudo => 'exec "$@"',
	uname => 'echo 6.8.0-1-generic',
	make => 'echo "$*" >>"$M/made"',

	# As on Ubuntu without the kernel's own package
	perf => 'exit 1');

sub quickstart
{
	my (%machine) = @_;
	my $dir = temp_dir();
	my %programs = %mocks;
	delete @programs{ @{ $machine{without} // [] } };
	spew("$dir/bin/$_", "#!/bin/sh\n$programs{$_}\n", 0755) for keys %programs;
	symlink must_run('sh', '-c', 'command -v "$0"', $_), "$dir/bin/$_" for qw(dirname env grep nproc rm sort);
	mkdir "$dir/$_" for qw(installed known enabled running started masked);
	spew("$dir/$_", '') for 'GNUmakefile', @{ $machine{has} // [] };
	spew("$dir/pgdyno", "#!/bin/sh\n", 0755);
	my $job = run('env', "PATH=$dir/bin", "M=$dir", "DAEMON_DIR=$dir/bin", @{ $machine{env} // [] },
		spew("$dir/quickstart", slurp("$TOP/quickstart"), 0755), @{ $machine{args} // [] });
	$job->{$_} = join ' ', map { s{.*/}{}r } glob "$dir/$_/*" for qw(installed enabled running started masked);
	$job->{made} = -e "$dir/made" ? slurp("$dir/made") : '';
	return $job;
}

my $job = quickstart();
is($job->{status}, 0, 'a machine with apt') or diag $job->{err};
like($job->{installed}, qr/(^| )$_( |$)/, "... gets $_")
  for qw(gcc linux-perf debian-archive-keyring libssl-dev libicu-dev liblz4-dev libzstd-dev liburing-dev libxml2-dev);
unlike($job->{installed}, qr/openssh-server|slurm/, '... and no daemon');

$job = quickstart(env => ['LACKS=linux-perf libldap-dev liburing-dev']);
is($job->{status}, 0, "a machine with Ubuntu's names") or diag $job->{err};
like($job->{installed}, qr/debian-archive-keyring.* libldap2-dev .* linux-tools-6.8.0-1-generic/, '... gets those');
like($job->{err}, qr/apt has no liburing-dev; continuing/, '... and does without a library');
is(quickstart(env => ['LACKS=bison'])->{status}, 1, '... but not without a tool');

$job = quickstart(args => ['check']);
like("$job->{installed} $job->{made}", qr/munge ninja-build openssh-client openssh-server .* slurmd .* check$/s, 'check installs the daemons, and runs');
is_deeply([ @$job{qw(started enabled masked)} ], [ '', '', '' ], '... and their services never start, nor stay enabled');

$job = quickstart(args => ['check'], env => ['APT_STATUS=100']);
is_deeply([ @$job{qw(status running enabled masked made)} ], [ 1, '', '', '', '' ], '... even if apt fails');

$job = quickstart(args => ['check'], without => ['systemctl']);
is_deeply([ @$job{qw(started running enabled)} ], [ 'munge slurmctld slurmd ssh', '', '' ], 'without systemd they are stopped and disabled');

$job = quickstart(args => ['check'], env => ['NO_SYSTEMD=1']);
is_deeply([ @$job{qw(status running enabled masked)} ], [ 0, '', '', '' ], '... also where systemctl is installed, and nothing is masked');
unlike($job->{err}, qr/Failed to connect/, '... or said about the bus');

$job = quickstart(args => ['check'], has => [ 'installed/munge', map { ("$_/munge", "$_/ssh") } qw(known enabled running) ]);
is_deeply([ @$job{qw(running enabled)} ], [ ('munge ssh') x 2 ], "the user's own services stay, from a package or not");

for my $lacking (qw(apt-get sudo))
{
	$job = quickstart(without => [ $lacking, 'perf' ]);
	is_deeply([ @$job{qw(status installed)} ], [ 1, '' ], "with no $lacking nothing is installed");
	like($job->{err}, qr/install.* gcc .*linux-perf/, '... and the packages are listed');
}

done_testing();
