# The test-only module in test/modules/locker, and cues for it.
package DynoLocker;

use strict;
use warnings FATAL => 'all';

use DynoTest;
use Exporter qw(import);

our @EXPORT = qw(install_locker hold release await_wait configure pgbench);

my $cues = 0;

# Compiled outside the build, which is shared and must stay as it is.
sub install_locker
{
	my ($cluster, $prefix) = @_;
	my $library = temp_dir() . '/locker.so';

	must_run(qw(cc -shared -fPIC -O1 -D_GNU_SOURCE), "-I$prefix/include/server",
		"$TOP/test/modules/locker/locker.c", '-o', $library);
	sql($cluster,
		map {
			my ($name) = /^(\w+)/;
			"CREATE FUNCTION $_ AS '$library', 'locker_$name' LANGUAGE C"
		} "take(text, int, text, text DEFAULT '') RETURNS bool",
		'update_var(text) RETURNS void',
		'hold_page(regclass, int, text) RETURNS void',
		'hold_position() RETURNS void',
		'hammer(text, int, int) RETURNS void');
	return;
}

# Has a session call a function with a new cue for CUE, and waits until it holds.
sub hold
{
	my ($session, $call) = @_;
	my $dir = temp_dir();
	my $cue = "$dir/cue" . ++$cues;

	chmod 0777, $dir;
	$session->{in} .= 'SELECT FROM ' . $call =~ s/CUE/'$cue'/r . ";\n";
	wait_until("$call holds its lock", sub { -e "$cue.held" });
	return $cue;
}

sub release
{
	my ($cue, $stage) = @_;
	spew("$cue." . ($stage // 'release'), '');
	return;
}

sub await_wait
{
	my ($observer, $session, $event) = @_;
	wait_until(
		"$session->{pid} waits on $event",
		sub {
			ask($observer, 'SELECT wait_event FROM pg_stat_get_activity('
				  . "$session->{pid});") =~ /^(?:$event)$/i;
		});
	return;
}

# Changes settings by reload, and waits until these sessions have them.
sub configure
{
	my ($sessions, %settings) = @_;
	ask($sessions->[0], "ALTER SYSTEM SET $_ = '$settings{$_}';") for keys %settings;
	ask($sessions->[0], 'SELECT pg_reload_conf();');
	for my $session (@$sessions)
	{
		wait_until("$_ is reloaded", sub { ask($session, "SHOW $_;") eq $settings{$_} })
		  for keys %settings;
	}
	return;
}

# A command line for a build's pgbench on a cluster
sub pgbench
{
	my ($cluster, $prefix, @args) = @_;
	my %env = must_pgdyno('cluster', 'env', $cluster) =~ /^export (\w+)='(.*)';$/mg;
	return ('env', (map { "$_=$env{$_}" } keys %env), "$prefix/bin/pgbench", @args);
}

1;
