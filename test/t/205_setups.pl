# Set-ups and scripts as people have them: psql scripts, dumps, and text from mails.
# A run costs an initdb, so files that should load share one.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Encode qw(encode);
use JSON::PP qw(decode_json);
use Test::More;

my ($stock, $dyno) = map { build_prefix($_) } qw(stock dyno);
new_home();
my $dir = temp_dir();
chdir $dir or die "$dir: $!";
spew('one.sql', 'SELECT 1;');
my @brief = qw(--no-relink --round 10ms --budget 1ms);
my @run = ('run', $stock, @brief);

sub setups
{
	my @files = @_;
	return map { ('--setup', $_) } @files;
}

# Loads the files, and adds "rows": what the query then finds.
sub load
{
	my ($query, @files) = @_;
	unlink 'rows.txt';
	my $job = pgdyno(@run, qw(--script one.sql), setups(@files, spew('ask.sql', "\\copy ($query) TO 'rows.txt'\n")));
	$job->{rows} = $job->{status} == 0 ? slurp('rows.txt') =~ tr/\t\n/= /r : $job->{err};
	return $job;
}

# Each file adds its name, and the bytes of a word, in hexadecimal.
my $word = "S\x{e3}o";
sub add_word { my ($name, $text) = @_; return "INSERT INTO words VALUES ('$name', '@{[ $text // $word ]}');\n" }
sub copy_word { my ($name) = @_; return "COPY words FROM stdin;\n$name\t$word\n\\.\n" }
my %saved = (
	latin1 => encode('latin1', "SET client_encoding = 'LATIN1';\n" . copy_word('latin1')),
	crlf => encode('UTF-8', (copy_word('crlf') =~ s/\n/\r\n/gr)),
	bom => encode('UTF-8', "\x{feff}" . add_word('bom')),
	utf16 => encode('UTF-16', (copy_word('utf16') =~ s/\n/\r\n/gr)),
	cp1252 => encode('cp1252', add_word('cp1252')),
	gzip => encode('UTF-8', add_word('gzip')));
spew("$_.sql", $saved{$_}) for keys %saved;
must_run('gzip', 'gzip.sql');
spew('db/main.sql', "\\ir part.sql\n\\i part.sql\n");
spew('db/part.sql', add_word('beside', 'a'));
spew('part.sql', add_word('current', 'b'));
my $job = load(
	q{SELECT name, encode(convert_to(word, 'UTF8'), 'hex') FROM words},
	spew('table.sql', 'CREATE TABLE words (name text, word text);'),
	(map { "$_.sql" } qw(latin1 crlf bom utf16 cp1252)), 'gzip.sql.gz', 'db/main.sql',
	spew('cr.sql', add_word('cr', "a\r\nb")),
	spew('set.sql', "SET enable_seqscan = off;\nSET work_mem = '7MB';\nRESET work_mem;\n"));
is($job->{rows}, join('', map { "$_=53c3a36f " } qw(latin1 crlf bom utf16 cp1252 gzip)) . 'beside=61 current=62 cr=610d0a62 ',
	'every file runs, in order and in its own encoding, and \ir and \i find what psql would');
is_deeply([ $job->{err} =~ /(\S+) is not valid UTF-8/g ], ['cp1252.sql'], 'an encoding that had to be assumed gets a warning');
like($job->{err}, qr/set\.sql sets enable_seqscan.*--set enable_seqscan=off/s, 'a SET gets a warning');
unlike($job->{err}, qr/ sets (work_mem|client_encoding)/, '... unless it was reset, or is for reading the file');

# Dumps of a pgdyno cluster, which has extensions and a role that stock lacks
my %format = (plain => ['-Fp'], custom => ['-Fc'], directory => ['-Fd'], tar => ['-Ft'], gzip => [qw(-Z 1)],
	latin1 => [qw(-E LATIN1)], clean => ['--clean'], inserts => ['--inserts']);
my @formats = sort keys %format;
create_cluster('source', $dyno, 'fsync=off');
sql('source', q{CALL dyno_bench.scaling('{snapshot}', '{1}', operations => 1, rounds => 1)}, 'CREATE TABLE kept AS SELECT 42',
	'CREATE ROLE clerk', 'CREATE DATABASE shop', '\c shop', map {
	"CREATE SCHEMA $_ AUTHORIZATION clerk CREATE TABLE t (word text PRIMARY KEY); INSERT INTO $_.t VALUES (U&'S\\00e3o');"
	  . "GRANT SELECT ON $_.t TO clerk"
} @formats);
{
	my %client = must_pgdyno(qw(cluster env source)) =~ /^export (\w+)='(.*)';$/mg;
	local @ENV{ keys %client } = values %client;
	must_run("$dyno/bin/pg_dump", '--no-sync', @{ $format{$_} }, '-n', $_, '-f', "$_.dump", 'shop') for @formats;
	must_run("$dyno/bin/pg_dump", qw(--no-sync -Fc -f whole.dump postgres));
	must_run("$dyno/bin/pg_dump", qw(--no-sync --create --clean -f create.dump shop));
	must_run("$dyno/bin/pg_dumpall", qw(--no-sync --exclude-database=postgres -f all.dump));
}
must_pgdyno(qw(cluster destroy source));

my $census = q{SELECT string_agg(encode(convert_to(word, 'UTF8'), 'hex'), ','), (SELECT count(*) FROM pg_indexes WHERE tablename = 't') FROM (}
  . join(' UNION ALL ', map { "TABLE $_.t" } @formats) . ') words';
my $whole = join(',', ('53c3a36f') x @formats) . '=' . @formats . ' ';
$job = load($census, map { "$_.dump" } @formats);
is($job->{rows}, $whole, "pg_dump's formats load, with their rows and indexes: @formats");
like($job->{err}, qr/custom\.dump names roles that do not exist here \("clerk"\).*hint: .*create the roles/s, 'a missing role gets a warning');
unlike($job->{err}, qr/ sets /, "... and pg_dump's own settings get none");
is(load('TABLE kept', 'whole.dump')->{rows}, '42 ', "a dump that has pg_dyno, and dyno_bench's results, loads on stock");
for my $file (qw(create.dump all.dump))
{
	$job = load($census, $file);
	is($job->{rows}, $whole, "$file, which creates a database");
	like($job->{err}, qr/scripts run in the database "shop"/, '... says where the scripts run');
}

sub refused
{
	my ($file, $status, $pattern, $name) = @_;
	return fails_like([ @run, qw(--script one.sql --setup), $file ], $status, $pattern, $name);
}
refused(spew('bad.dump', slurp('plain.dump') =~ s/^(S\S+o\n)/$1$1/mr), 1, qr/bad\.dump:\d+: ERROR: +could not create unique index/,
	'a dump that would lose an index');
like(load('TABLE plain.t', spew('short.dump', slurp('plain.dump') =~ s/^\\restrict.*//mr =~ s/^\\\.\n.*//msr))->{err},
	qr/short\.dump .* may have been cut short/, 'a plain dump that is cut short gets a warning');
refused(spew('cut.dump', substr slurp('custom.dump'), 0, 600), 1, qr/could not read the dump "cut\.dump"/, 'an archive that is cut short');
refused(spew('cut.gz', substr slurp('gzip.dump'), 0, 200), 2, qr/could not decompress "cut\.gz"/, 'a gzip file that is cut short');
refused(spew('picture.png', "\x89PNG\r\n\x1a\n\0\0\0\1\2"), 2, qr/neither a psql script nor a dump/, 'a file of another kind');
refused(spew('twice.sql', encode('UTF-16', $saved{latin1})), 2, qr/UTF-16, but sets another client encoding/, 'a file that would be recoded twice');
refused('db', 2, qr/not one from pg_dump/, 'a directory that is no dump');
refused(spew('owner.sql', "CREATE TABLE t ();\nALTER TABLE t OWNER TO clerk;\n"), 1, qr/owner\.sql:2: ERROR.*hint: create the role/s,
	'a script stops at its first error');

is(load('SELECT count(*) FROM pgbench_accounts WHERE extra = 7', spew('alter.sql', 'ALTER TABLE pgbench_accounts ADD extra int DEFAULT 7;'))->{rows},
	'100000 ', "pgbench's tables are made before a set-up that alters them");

# Scripts
fails_like([ @run, '--script', spew('mail.sql', $_->[0]) ], $_->[1], qr/mail\.sql:1: .*hint: .*--setup.*--script/s, "a psql script with $_->[2]")
  for [ "\\timing on\nSELECT 1;\n", 2, '\timing' ], [ "postgres=# SELECT 1;\n", 2, 'a prompt' ],
  [ "CREATE TABLE t ();\nSELECT 1;\n", 1, 'CREATE TABLE' ];

my $cell = pgdyno_json(@run, qw(--json --script one.sql@1 --script), spew('two.sql', 'SELECT 2;') . '@9')->{cells}[0];
is($cell->{label}, 'one.sql@1 + two.sql@9, 1 client', 'a mix is labelled with all its scripts');
is_deeply($cell->{workload}{scripts}, [ { name => 'one.sql', weight => 1 }, { name => 'two.sql', weight => 9 } ], '... which the JSON lists');
like(must_pgdyno('report', '--format', $_), qr/one\.sql\@1 \+ two\.sql\@9/, "... in $_ too") for qw(text html);

# Two workloads with one set-up, and a third with its own. Only that one returns other rows on B.
my %workloads = (
	explain => [ 'EXPLAIN ANALYZE SELECT * FROM t;', 1 ],
	plain => [ 'SELECT * FROM t;', 1 ],
	differing => [ 'SHOW work_mem;', 2 ]);
for my $name (keys %workloads)
{
	spew("$name/workload.ini", "[workload]\nformat = 1\nscripts = query.sql\nsetup = setup.sql\n");
	spew("$name/query.sql", $workloads{$name}[0]);
	spew("$name/setup.sql", "CREATE TABLE t AS SELECT $workloads{$name}[1];\n");
}
$job = pgdyno('compare', $stock, $stock, @brief, qw(--json --set-b work_mem=7MB), map { ('-w', "./$_") } qw(explain plain differing));
my $warnings = join "\n", map { $_->{text} } grep { $_->{kind} eq 'results' } @{ decode_json($job->{out})->{warnings} };
like($warnings, qr/differing, 1 client/, 'different rows get a warning');
unlike($warnings, qr/(explain|plain), 1 client/, '... but the output of EXPLAIN does not');
is_deeply([ $job->{err} =~ /preparing the data of (\w+)/g ], [qw(explain explain differing differing)],
	'workloads with the same set-up share the data of each side');

# A bisect that ran out of time, and then an edit to a file that its set-up includes
symlink $stock, $_ for qw(first second);
$job = pgdyno('bisect', '--builds', './first,./second', qw(--script one.sql --json), @brief, setups('table.sql', 'db/main.sql'));
my $id = decode_json($job->{out})->{id};
spew('db/part.sql', add_word('beside', 'edited'));
fails_like([ qw(bisect --resume), $id ], 2, qr/workload.* changed/, '--resume after an edit to an included file');

chdir '/';
done_testing();
