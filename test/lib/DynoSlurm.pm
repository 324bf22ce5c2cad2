# A real Slurm of one node, with its own munge, ports and state.
package DynoSlurm;

use strict;
use warnings FATAL => 'all';

use DynoSsh qw(free_port need_programs);
use DynoTest;
use Exporter qw(import);

our @EXPORT = qw(need_slurm start_slurm jobs);

my $started;

# The daemons would leave a job running when they are stopped.
END
{
	local $?;
	if ($started)
	{
		run('scancel', '--user', $>);
		wait_until('its jobs have ended', sub { !jobs() });
	}
}

# The ids of the jobs in these states; by default, of all that have not ended
sub jobs
{
	return split ' ', must_run(qw(squeue --noheader --array --format=%i), map { "--states=$_" } @_);
}

sub need_slurm
{
	return need_programs('slurmctld slurmd slurm-client munge', qw(slurmctld slurmd sbatch scancel scontrol sinfo squeue munged mungekey));
}

sub start_slurm
{
	my $dir = temp_dir();
	my $user = getpwuid $>;
	my $cpus = must_run('nproc');
	my ($host) = must_run(qw(uname -n)) =~ /([^.]+)/;
	local $ENV{PATH} = "$ENV{PATH}:/usr/sbin";

	must_run('mungekey', '--create', "--keyfile=$dir/munge.key");
	start('munged', '--foreground', '--force', "--key-file=$dir/munge.key", "--socket=$dir/munge", "--pid-file=$dir/munge.pid", "--seed-file=$dir/munge.seed");
	wait_until('munged listens', sub { -S "$dir/munge" });

	# It tracks processes by /proc, and so needs no cgroup.
	$ENV{SLURM_CONF} = spew("$dir/slurm.conf", <<"END");
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=@{[ free_port() ]}
SlurmdPort=@{[ free_port() ]}
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$dir/munge,cred_expire=5
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
ReturnToService=2
NodeName=node1 NodeHostname=$host NodeAddr=127.0.0.1 CPUs=$cpus
PartitionName=all Nodes=node1 Default=YES
END
	mkdir "$dir/$_" for qw(state spool);

	# They log to their files; a pipe that nobody reads would stall them.
	start('sh', '-c', 'exec "$0" -D >/dev/null 2>&1', $_) for qw(slurmctld slurmd);
	eval { wait_until('the node is idle', sub { run(qw(sinfo --noheader --format=%t))->{out} eq "idle\n" }); 1 }
	  or die $@, map { slurp($_) } glob "$dir/*.log";
	return $started = 1;
}

1;
