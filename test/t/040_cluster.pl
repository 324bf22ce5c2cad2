# Named clusters: privacy, settings, and whose processes we touch.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use IO::Socket::INET;
use Test::More;

my $prefix = build_prefix('dyno');
my $stock = build_prefix('stock');
my $home = new_home();

sub state_of
{
	my ($name) = @_;
	my ($entry) = grep { $_->{name} eq $name }
	  @{ pgdyno_json(qw(cluster list --json))->{clusters} };
	return $entry ? $entry->{state} : 'gone';
}

# None of this may have any effect.
@ENV{qw(PGHOST PGPORT PGUSER PGDATA PGSERVICE PGOPTIONS)} =
  ('/nonexistent', 1, 'other', '/nonexistent', 'none', '-c work_mem=77MB');
$ENV{PSQLRC} = spew(temp_dir() . '/psqlrc', "\\echo from psqlrc\n");

my $tricky = q{it's a \ "test" $(x) #1};
must_pgdyno(qw(cluster create one --set WORK_MEM=5MB --set),
	"application_name=$tricky", '--set', 'shared_preload_libraries=auto_explain',
	'--set', 'auto_explain.log_min_duration=1s');
is(sql('one', 'SHOW work_mem'), '5MB', "the user's environment is ignored");
is(sql('one', "SELECT setting FROM pg_file_settings WHERE name = 'application_name'"),
	$tricky, 'a value stays text');
is(sql('one', 'SELECT count(*) FROM pg_dyno_rings'), 3, 'pg_dyno is there');
is(sql('one', 'SHOW listen_addresses'), '', 'no TCP');
is((stat sql('one', 'SHOW unix_socket_directories') =~ s/"//gr)[2] & 0777,
	0700, 'the socket is private');
isnt((stat '/proc/' . (servers_in($home))[0])[4], 0, 'the server is not root');
is( must_run('sh', '-c', 'eval "$("$0" cluster env one)"; "$1/bin/psql" -XAtc "SHOW work_mem"',
		$PGDYNO, $prefix),
	'5MB', 'env leads psql there');
fails_like([qw(cluster create one)], 2, qr/already exists/, 'a name in use');
fails_like([qw(cluster stop onr)], 2, qr/did you mean "one"/, 'a misspelt name');

sql('one', 'CREATE TABLE kept AS SELECT 42 AS n');
must_pgdyno(qw(cluster stop one)) for 1, 2;
is(state_of('one'), 'stopped', 'stop');
fails_like([qw(cluster psql one)], 1, qr/not running/, 'psql when stopped');

# A pid file that names some other process
my $bystander = start('sh', '-c', 'echo $$; exec cat');
wait_until('it has started', sub { $bystander->{out} =~ /\n/ });
spew("$home/clusters/one/data/postmaster.pid", $bystander->{out});
is(state_of('one'), 'stopped', 'a stale pid file is no server');
must_pgdyno(qw(cluster stop one));
is(finish($bystander)->{status}, 0, '... and nobody is signalled');
unlink "$home/clusters/one/data/postmaster.pid";

must_pgdyno(qw(cluster start one)) for 1, 2;
is(sql('one', 'TABLE kept'), 42, 'start keeps the data');
must_pgdyno(qw(cluster destroy one));
is(state_of('one'), 'gone', 'destroy');

for (
	[ 'dyno', 'shared_bufers=1GB', qr/did you mean "shared_buffers"/ ],
	[ 'dyno', 'dyno.ring_bulkwrit=1MB', qr/did you mean "dyno.ring_bulkwrite"/ ],
	[ 'dyno', 'dyno.ring_bulkwrite=lots', qr/invalid value.*lots/ ],
	[ 'dyno', 'dyno.ring_bulkwrite=4kB', qr/whole buffers/ ],
	[ 'dyno', 'work_mem=lots', qr/invalid value.*lots/ ],
	[ 'dyno', 'listen_addresses=*', qr/--port/ ],
	[ 'dyno', 'dyno.ring_bulkwrite=64MB',
		qr/64 MB does not fit.*\(16 MB\)\n.*shared_buffers=512MB/ ],
	[ $stock, 'dyno.ring_bulkwrite=1MB', qr/has no pg_dyno/ ])
{
	my ($spec, $setting, $message) = @$_;
	fails_like([ qw(cluster create bad --build), $spec, '--set', $setting ],
		2, $message, $setting);
}
is_deeply([ servers_in($home), glob "$home/clusters/*" ], [],
	'failures leave no server and no files');

my $port = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 1)->sockport;
must_pgdyno(qw(cluster create tcp --port), $port);
my @over_tcp = (qw(cluster psql tcp -- -w -h 127.0.0.1 -Atc), 'SELECT inet_server_port()');
is(must_pgdyno(@over_tcp), $port, 'TCP when asked');
unlink "$home/clusters/tcp/pgpass";
like(pgdyno(@over_tcp)->{err}, qr/no password/, '... and only with the password');

# mktemp's directories are closed to other users, as root's home is.
my $closed = temp_dir();
chmod 0700, $closed;
new_home(path => "$closed/a b, c/" . 'long' x 30);
my $job = pgdyno(qw(cluster create far));
if ($> == 0 && run(qw(unshare --mount true))->{status} != 0)
{
	like($job->{err}, qr/may not enter/, 'a closed home is refused');
}
else
{
	is(sql('far', 'SELECT 1'), 1, 'a long, closed home with spaces works');
}
is((stat $closed)[2] & 0777, 0700, '... and stays closed');

# A data directory moves between the patched and the stock server.
$home = new_home();
create_cluster('moved', 'dyno');
sql('moved', 'CREATE TABLE kept AS SELECT 42 AS n');
must_pgdyno(qw(cluster stop moved));
my $record = "$home/clusters/moved/cluster.json";
spew($record, slurp($record) =~ s/\Q$prefix\E/$stock/gr);
must_pgdyno(qw(cluster start moved));
is(sql('moved', 'SHOW shared_preload_libraries', 'TABLE kept'), "\n42",
	'stock opens the data');

spew($record, slurp($record) =~ s/"format": \K1/99/r);
fails_like([qw(cluster destroy moved)], 1, qr/format 99/, 'a cluster from a newer pgdyno is not destroyed');
spew($record, '{');
must_pgdyno(qw(cluster destroy moved));
ok(!-e "$home/clusters/moved", '... and one with a damaged record is');

done_testing();
