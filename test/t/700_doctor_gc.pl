# pgdyno doctor and pgdyno gc.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

my $repo = new_repo();
new_home();
my $doctor = pgdyno_json(qw(doctor --budget 1ms --json));
is_deeply([ sort keys %{ { map { $_->{name} => 1 } @{ $doctor->{checks} } } } ], [qw(clock disk governor limits perf sandbox tools)], 'the checks');
ok($doctor->{noise}{basis} eq 'select-only' && $doctor->{noise}{round_sd} > 0 && $doctor->{noise}{resolvable} > 0, 'the noise of a cached build');
is(store_query('SELECT count(*) FROM result'), 0, '... is not stored');

my $home = new_home(cold => 1);
like(must_pgdyno(qw(doctor --budget 1ms)) =~ s/\s+/ /gr, qr/busy loop .* deviation of [\d.e+]+%.*change of about [\d.e+]+%.*lower bound/, 'with no build, that of a loop');
like(must_run('sh', '-c', 'ulimit -n 200; exec "$0" doctor --no-measure', $PGDYNO), qr/^warning +limits +the limit of 200 open files/m, 'a low limit');
{
	local $ENV{PATH} = temp_dir();
	my $job = pgdyno('doctor');
	like("$job->{status} $job->{out}", qr/^1 .*^problem +tools +flex is needed.*^warning +perf .*linux-perf/ms, 'missing tools');
}

my ($needed, $busy, $idle) = map { commit("Knob $_", knob($_)); must_pgdyno(qw(build git:HEAD --repo), $repo) } 101 .. 103;
my @work = ('-w', knob_workload());
must_pgdyno('run', $idle, @work, qw(--round 10ms --budget 1ms));
my $report = must_pgdyno('report');
create_cluster('mine', $needed);
create_cluster('halfway', $needed);
rename "$home/clusters/halfway/cluster.json", "$home/clusters/halfway/creating";
my @foreign = qw(clusters/main/data/PG_VERSION builds/git-master/file builds/release-17.4/file);
spew("$home/$_", 'x' x 5000) for @foreign, qw(tmp/dyno-0000-killed/data traces/1.json.gz builds/notes.txt campaigns/pgdyno-1/0.json.gz ccache/object);

my $before = pgdyno_json(qw(gc --dry-run --json));
ok(-e $idle && -e "$home/tmp/dyno-0000-killed" && $before->{bytes} > -s "$idle/bin/postgres", 'a dry run only counts');
is_deeply([ map { $_->{what} } grep { $_->{what} !~ /^builds/ } @{ $before->{removed} } ], [qw(tmp clusters/halfway)], '... what killed commands left too');

my $running = start($PGDYNO, 'run', $busy, @work, qw(--round 1h));
wait_until('it is measuring', sub { servers_in("$home/tmp") });
my $said = must_pgdyno(qw(gc --all));
like($said, qr/^Freed [\d.]+ MB/m, 'gc says how much');
like($said, qr/the cluster "mine" needs it/, '... and what it kept');
is_deeply([ map { -e $_ ? 1 : 0 } $needed, $busy, $idle, map { "$home/$_" } qw(clusters/halfway builds/notes.txt campaigns/pgdyno-1 ccache) ],
	[ 1, 1, 0, 0, 1, 1, 1 ], '... which is all that is in use, or is not its own');
is(sql('mine', 'SELECT 1'), 1, 'the cluster runs on');
$running->{harness}->signal('INT');
finish($running);

spew("$home/$_", 'x') for qw(thesis.txt tmp/draft/page);
must_pgdyno(qw(gc --all));
is_deeply([ grep { !-e "$home/$_" } qw(thesis.txt tmp/draft/page ccache) ], [], 'what may be the user\'s stays');
must_run('rm', '-r', "$home/thesis.txt", "$home/tmp/draft");
must_pgdyno(qw(gc --all));
is_deeply([ grep { -e } $busy, "$home/ccache" ], [], 'the rest goes once it is idle');
fails_like([qw(cluster destroy main)], 2, qr/did not make/, "someone else's cluster");
{
	local $ENV{PGDYNO_CACHE_MB} = 0;
	must_pgdyno(qw(build git:HEAD --repo), $repo);
}
is_deeply([ grep { !-e "$home/$_" } @foreign, 'traces/1.json.gz' ], [], '... stays, as do builds that only look like ours');
is(must_pgdyno('report', $report =~ /^Result (\S+)/m), $report, 'results stay');
ok(-e $idle, 'a build that was removed is made again');

done_testing();
