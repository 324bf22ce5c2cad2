# The COPY ring replay, its store, and how it fails.
use strict;
use warnings FATAL => 'all';

use DynoReport;
use DynoTest;
use Encode qw(encode);
use Test::More;

my $home = new_home();

sub store { return must_run('sqlite3', '-cmd', '.timeout 10000', "$home/results.db", @_) }

# The shipped replay with fewer rows, saved as Windows would save it
sub small_replay
{
	my ($edit) = @_;
	my $dir = temp_dir() . '/small';
	for my $name (qw(replay.ini workload.ini setup.sql load.sql))
	{
		local $_ = slurp("$TOP/bench/copy-ring/$name");
		s/^rows = \d+/rows = 20000/mg;
		$edit->() if $edit;
		s/\n/\r\n/g;
		spew("$dir/$name",
			$name eq 'setup.sql' ? encode('UTF-16', $_) : "\xef\xbb\xbf$_");
	}
	return $dir;
}

my $result = pgdyno_json(qw(replay copy-ring --size quick --json));
my %cell = map { $_->{settings}{'dyno.ring_bulkwrite'} => $_ } @{ $result->{cells} };
is($result->{format}, 1, 'format');
is_deeply([ map { $_->{label} } @{ $result->{cells} } ],
	[ 'no ring', '256 kB', '1 MB', '4 MB', '8 MB', '16 MB', '64 MB' ], 'cells');
is_deeply([ map { $_->{metrics}{rows} } values %cell ], [ (1000000) x 7 ], 'rows');
ok(!grep({ !($_->{metrics}{seconds} > 0) } values %cell), 'each has a time');
cmp_ok($cell{'256kB'}{metrics}{forced_wal_flushes},
	'>=', 10 * $cell{'16MB'}{metrics}{forced_wal_flushes} + 10,
	'256 kB forces ten times the flushes of 16 MB');
is($cell{0}{metrics}{forced_wal_flushes}, 0, 'no ring forces none');
cmp_ok($cell{0}{metrics}{data_bytes_per_row}, '>', 100,
	'pages left dirty in the cache count as written');
is_deeply($cell{'8MB'}{published}, [ 40.715, 42.48 ], 'the published figure');
is_deeply([ map { $_->{name} } @{ $result->{findings} } ],
	[ 'small ring', 'cause', 'level', 'bytes per row' ], 'findings');
like($result->{machine}{$_}, qr/\w/, "the machine's $_") for qw(kernel file_system);

is(store('SELECT count(*) FROM sample; PRAGMA user_version'), "21\n3",
	'every sample is in a versioned store');
cmp_ok(store('SELECT count(DISTINCT cells) FROM (SELECT group_concat(cell) AS cells'
			. ' FROM (SELECT * FROM sample ORDER BY number) GROUP BY round)'),
	'>', 1, 'rounds differ in their order');
is_deeply(pgdyno_json(qw(report --format json)), $result, 'the report needs no server');
like(must_pgdyno('report', substr($result->{id}, 0, 10)),
	qr/^256 kB .* 50\.4-51\.9$/m, 'as text, by a prefix of its id');
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/\Acopy-ring: \Q$result->{findings}[0]{conclusion}\E Load time with a 256 kB ring is [\d.]+ times as high as with a 16 MB ring/,
	'the report opens with its conclusion');
reports_ok('copy-ring', 'time, s', 'in 2009');

my $small = small_replay();
fails_like([ 'replay', $small, qw(--set shared_buffers=128MB) ], 2,
	qr/64 MB does not fit/, 'a ring that does not fit');
fails_like([ 'replay', $small, qw(--set wal_bufers=1MB) ], 2,
	qr/did you mean "wal_buffers"/, 'a misspelt setting');
fails_like([ 'replay', small_replay($_) ], 2, qr/no metric "secnds".*did you mean "seconds"/s, 'a misspelt metric')
  for sub { s/^\[column seconds/[column secnds/m }, sub { s/^metric = seconds/metric = secnds/m };
fails_like([ 'replay', small_replay(sub { s/^names = .*/names = only one/m }) ], 2, qr/one name for each of its cells/, 'too few names');
fails_like([ 'replay', $small, qw(--set dyno.ring_bulkwrite=1MB) ], 2,
	qr/varies/, 'a setting that the replay sweeps');
fails_like([ 'replay', $small, '--build', build_prefix('stock') ], 2,
	qr/has no pg_dyno/, 'a build that would ignore the sweep');
fails_like([ 'replay', small_replay(sub { s/^CREATE TABLE/CREATE TABEL/m }) ], 1,
	qr/setup\.sql:2: ERROR: +syntax error/, 'an error in the set-up');
is(store('SELECT count(*) FROM result'), 1, 'none of these is a result');

fails_like([ 'replay', small_replay(sub { s/(FROM 'files.*');/$1 WHERE id > 1;/ }) ],
	1, qr/rows = 19999, not 20000/, 'a load that loses a row');
is(pgdyno_json(qw(report --format json))->{status}, 'failed', '... is a failure');

for my $signal (qw(INT PIPE KILL))
{
	my $before = store('SELECT count(*) FROM sample');
	my $job = start(qw(env --default-signal=PIPE), $PGDYNO, 'replay', $small, qw(--budget 10min));
	wait_until('it is measuring', sub {
			store('SELECT count(*) FROM sample') >= $before + 2 && servers_in($home) });
	$job->{harness}->signal($signal);
	finish($job);
	if ($signal ne 'KILL')
	{
		# As with other programs, a reader that has gone is no error to speak of.
		my $ending = $signal eq 'PIPE' ? '\z' : 'pgdyno: interrupted';
		like($job->{err}, qr/samples so far are kept.*\n$ending/, "SIG$signal");
		is_deeply([ servers_in($home), glob "$home/tmp/*" ], [], '... leaves nothing');
	}
	wait_until('no server is left', sub { !servers_in($home) });
	like(must_pgdyno('report'), qr/^Result .*, (interrupted|unfinished)$/m,
		"after SIG$signal there is a partial report");
}
like(must_pgdyno('replay', $small, qw(--budget 1s --build), build_prefix('dyno:15')),
	qr/measured in 2 rounds.*PostgreSQL 15/s, 'on 15, with a budget');
is_deeply([ glob "$home/tmp/*" ], [], "a killed command's files are cleared away");

store('PRAGMA user_version = 99');
fails_like(['report'], 1, qr/format 99.*\n.*newer pgdyno/, 'a newer store');

done_testing();
