# Edits to the real source: how little is rebuilt, and that it is enough.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoTest;
use Test::More;

my $execmain = 'src/backend/executor/execMain.c';
my $patch = make_patch($execmain => sub { add_instructions('standard_ExecutorEnd', 7) });

# With builds of its own, no other test moves its work tree.
my $home = new_home();
unlink "$home/builds" or die "unlink: $!\n";
my $dyno = must_pgdyno(qw(build dyno --accept-minor));
my $tree = temp_dir() . '/tree';
must_pgdyno('tree', $tree, '--accept-minor');

sub build
{
	my @args = @_;
	my $job = pgdyno('build', @args, '--repo', $tree, '--accept-minor');
	die "$job->{err}\n" if $job->{status} != 0;
	chomp($job->{prefix} = $job->{out});
	$job->{compiled} = join q{ }, sort { $a cmp $b } slurp("$job->{prefix}/../build.log") =~ / -c -o (\w+)\.o /g;
	return $job;
}

# The files of a prefix that are not the very same as in dyno's
sub written
{
	my ($job) = @_;
	my @files = split /\n/, must_run('find', $job->{prefix}, qw(-type f -printf), '%P\n');
	return join q{ }, sort grep { (stat "$job->{prefix}/$_")[1] != ((stat "$dyno/$_")[1] // 0) } @files;
}

sub edit
{
	my ($path, $change) = @_;
	local $_ = -e "$tree/$path" ? slurp("$tree/$path") : q{};
	$change->() or die "there is no place for the change in $path\n";
	spew("$tree/$path", $_);
	return;
}

sub symbols
{
	my ($job) = @_;
	return join q{ }, must_run('nm', "$job->{prefix}/bin/postgres") =~ /\b(added_\w+)/g;
}

my $job = build('git:HEAD');
is_deeply([ $job->{err}, written($job) ], [ q{}, q{} ], 'a fresh tree is the cached dyno');

$job = build('dyno', '--patch', $patch);
is($job->{compiled}, 'execMain', 'a patch compiles what it changes');
is(written($job), 'bin/postgres lib/layout/_src_backend_executor_execMain.o lib/layout/link.json', '... and installs what that changes');
must_run('git', '-C', $tree, 'apply', $patch);
is(build('git:.')->{err}, q{}, '... and the same edit in a work tree is the same build');
edit('src/backend/access/rmgrdesc/heapdesc.c', sub { s/"HOT_UPDATE"/"EDITED_UPDATE"/ });
$job = build('git:.');
ok(slurp("$job->{prefix}/bin/$_") =~ /EDITED_UPDATE/, "a file that two programs share gets into $_") for qw(postgres pg_waldump);

edit($execmain, sub { $_ .= "not C\n" });
my $failed = pgdyno(qw(build git:. --repo), $tree);
like($failed->{err}, qr/execMain\.c:\d+:\d+: error/, 'an error in an edit is reported');
unlike($failed->{err}, qr/from clean/, '... and needs no clean build');
edit($execmain, sub { s/not C\n/int mended;\n/ });
is(build('git:.')->{compiled}, 'execMain', '... nor does mending it');

edit('src/backend/executor/added.c', sub { $_ = "#ifndef NAME\n#define NAME added_plain\n#endif\nextern int NAME;\nint NAME;\n" });
edit('src/backend/executor/Makefile', sub { s/^OBJS = \\\n\K/\tadded.o \\\n/m });
$job = build('git:.');
is(symbols($job), 'added_plain', 'a new file is built');
unlike($job->{compiled}, qr/\bheapam\b/, '... with only its own directory');
edit('src/backend/executor/Makefile', sub { $_ .= "added.o: CFLAGS += -DNAME=added_by_flag\n" });
is(symbols(build('git:.')), 'added_by_flag', 'a flag in a makefile takes effect');

must_run('git', '-C', $tree, @{$_}) for [qw(reset --quiet --hard)], [qw(clean -fdq)];
edit('src/pl/plpgsql/src/pl_exec.c', sub { add_instructions('plpgsql_exec_function', 7) });
$job = build('git:.');
like($job->{err}, qr/incrementally/, 'going back is incremental too');
is(run('cmp', "$dyno/$_", "$job->{prefix}/$_")->{status}, /plpgsql/ ? 1 : 0, "... and $_ is as a clean build has it, unless it was edited")
  for qw(lib/layout/_src_backend_executor_execMain.o lib/hstore.so lib/plpgsql.so);
is(symbols($job), q{}, '... and the new file is gone');

# A module's metric is its checksum, as the server has mapped it.
my $workload = temp_dir();
spew("$workload/call.sql", 'DO $$ BEGIN END $$;');
spew("$workload/workload.ini", join q{}, "[workload]\nformat = 1\nscripts = call.sql\n[settings]\nsession_preload_libraries = plpgsql, auto_explain\n[metrics]\n",
	"data = SELECT extract(epoch FROM (pg_stat_file('PG_VERSION')).modification)\n",
	map { "$_ = SELECT hashtext(md5(pg_read_binary_file(substring(pg_read_file('/proc/self/maps') FROM '(?n)/.*/$_.so'))))\n" } qw(plpgsql auto_explain));
must_pgdyno(qw(compare git:HEAD git:. --round 20ms --budget 1ms --repo), $tree, '-w', $workload) for 1, 2;

sub values_of
{
	my ($metric) = @_;
	return store_query("SELECT count(DISTINCT metrics ->> '$metric') FROM sample");
}
cmp_ok(values_of('plpgsql'), '>', 2, 'a module that differs is relinked in each round');
is(values_of('auto_explain'), 1, '... and one that is the same is not');
is(values_of('data'), 4, "no file of one side's data has the time of the other's, which would pass it for the same");

done_testing();
