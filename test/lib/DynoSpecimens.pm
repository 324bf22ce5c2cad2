# One small result of each kind, and all else that programs may rely on.
package DynoSpecimens;

use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoRepo;
use DynoTest;
use Exporter qw(import);
use JSON::PP qw(decode_json);

our @EXPORT = qw(make_specimens interface);

# A bisect that is cut short. It names only what is in the current directory.
sub begin_journal
{
	symlink(build_prefix('stock'), $_) for qw(one other);
	spew('query.sql', 'SELECT 1;');
	return pgdyno_json(qw(bisect --json --script query.sql --metric write_transactions --round 10ms --budget 1ms --builds), 'one,other');
}

# Fills the current home and directory, and returns each document by its name.
sub make_specimens
{
	my $dyno = build_prefix('dyno');
	my $repo = new_repo();
	my @work = ('-w', 'work', qw(--round 10ms --json));
	must_run('cp', '-R', knob_workload(), 'work');
	commit('Count further', knob(10000));

	my $cluster = create_cluster('example', $dyno, 'dyno.trace=on');
	install_locker($cluster, $dyno);
	my $load = start(pgbench($cluster, $dyno, qw(-n -c 4 -T 600 -f), spew('hammer.sql', "SELECT hammer('PredicateLockManager', 0, 10);")));
	my $trace;
	wait_until('a trace has waits', sub { ($trace = pgdyno_json(qw(trace --seconds 0.02 --json -o trace.json.gz), $cluster))->{waits} >= 5 });
	$load->{harness}->signal('TERM');
	finish($load);

	return (
		trace => $trace,
		run => pgdyno_json('run', $dyno, @work, qw(--budget 1ms)),
		compare => pgdyno_json('compare', $dyno, $dyno, @work, qw(--set-b default_statistics_target=10000)),
		replay => pgdyno_json(qw(replay copy-ring --json --size quick -D rounds=2 -D rows=1000 --build), $dyno),
		bisect => pgdyno_json('bisect', @work, '--repo', $repo, qw(--good master~ --bad master --metric near_knob)),
		validate => pgdyno_json('validate', @work, '--repo', $repo, '--expose', build_prefix('stock'),
			qw(--base git:master~ --tests none --no-counters --budget 1ms), git(qw(format-patch -1 -o), temp_dir())),
		journal => begin_journal());
}

# A JSON document's fields, each with its type. Some objects are maps of data.
sub fields
{
	my ($path, $value) = @_;
	return map { fields("$path\[]", $_) } @$value if ref $value eq 'ARRAY';
	return map { fields("$path.$_", $value->{$_}) } keys %$value
	  if ref $value eq 'HASH' && $path !~ /\.(commits|settings|variables|mitigations|intervals|recipe|args|shares)$/;
	return $path if $path =~ /^replay\.findings\[\]\.(name|kind|text)$|^trace\.locks\[\]/;
	return $path if $path !~ /\b(locks|warnings|stalls|timelines|findings|counters|pairs|pages)\[\]|seconds_to_settle|background_difference|storage_read|\.(cc|cflags|configure)$/;
	return ();
}

# Lines for the options, JSON fields and SQL objects, after make_specimens()
sub interface
{
	my (%documents) = @_;
	my %lines;
	for my $command ((grep { !/cluster/ } must_pgdyno('--help') =~ /^  (\w+) /mg), must_pgdyno(qw(cluster --help)) =~ /^  pgdyno (cluster \w+)/mg)
	{
		$lines{"option $command $_"}++ for map { split /, / } must_pgdyno(split(' ', $command), '--help') =~ /^  ((?:-\w, )?--[\w-]+)/mg;
	}

	%documents = (%documents, list => pgdyno_json(qw(list --json)), clusters => pgdyno_json(qw(cluster list --json)),
		doctor => pgdyno_json(qw(doctor --json --budget 1ms)), gc => pgdyno_json(qw(gc --dry-run --json)),
		cluster_file => decode_json(slurp("$ENV{PGDYNO_HOME}/clusters/example/cluster.json")),
		trace_file => decode_json(must_run(qw(gzip -dc trace.json.gz))));
	$lines{"json $_"}++ for map { fields($_, $documents{$_}) } keys %documents;
	$lines{"sql $_"}++ for split /\n/, sql('example',  <<'END');
WITH ours AS (SELECT objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE extname LIKE '%dyno%')
SELECT format('%s.%s %s', attrelid::regclass, attname, atttypid::regtype) FROM pg_attribute
 WHERE attrelid IN (TABLE ours) AND attnum > 0
UNION SELECT format('%s(%s) %s', oid::regproc, pg_get_function_arguments(oid), pg_get_function_result(oid)) FROM pg_proc
 WHERE oid IN (TABLE ours)
UNION SELECT format('%s %s', name, vartype) FROM pg_settings WHERE name LIKE 'dyno.%'
END
	return sort keys %lines;
}

1;
