# The script language: our clients and the real pgbench get the same scripts,
# and must do the same to a real server.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Encode qw(encode);
use File::Basename qw(dirname);
use Test::More;

my $prefix = build_prefix('dyno');
new_home();
create_cluster('scripts', $prefix, 'fsync=off');
my $server = session('scripts');
ask($server, 'CREATE TABLE seen (n serial, client int, what text);');

my @pgbench = ("$prefix/bin/pgbench", '--no-vacuum');
my @ours = (dirname($PGDYNO) . '/obj/test/tools/run_script');
my @protocols = qw(simple extended prepared);
my $dir = temp_dir();
my $scripts = 0;

my %client_env = must_run('sh', '-c', 'eval "$("$0" cluster env scripts)"; env',
	$PGDYNO) =~ /^(PG\w+)=(.*)$/mg;

sub script { return spew("$dir/" . ++$scripts . '.sql', $_[0]) }

# The statement that records a value
sub see { return "INSERT INTO seen (client, what) VALUES (:client_id, $_[0]);\n" }

# Runs a tool, and adds "seen": what each client recorded, in order.
sub observe
{
	my ($tool, @options) = @_;
	local @ENV{ keys %client_env } = values %client_env;
	my $job = run(@$tool, qw(-t 1 --random-seed=2009), @options);
	$job->{seen} = [
		split /\n/,
		ask($server,
			"SELECT '[' || coalesce(what, 'SQL NULL') || ']' FROM seen ORDER BY client, n;
			 DELETE FROM seen;") ];
	return $job;
}

# Both must succeed, and record the same "lines" lines.
sub agree
{
	my ($name, $lines, @options) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my ($theirs, $ours) = map { observe($_, @options) } \@pgbench, \@ours;
	is_deeply([ @$ours{qw(status seen)}, $theirs->{status}, scalar @{ $ours->{seen} } ],
		[ 0, $theirs->{seen}, 0, $lines ], $name)
	  or diag "ours: $ours->{err}\npgbench: $theirs->{err}";
	return $ours->{seen};
}

# Both must exit with this status: 1 for a refused script, 2 for a failed one.
sub both_fail
{
	my ($status, $text, $line, $message, @options) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	local @ENV{ keys %client_env } = values %client_env;
	my $file = script($text);
	my $name = $text =~ s/\n/ /gr;
	my ($theirs, $ours) = map { run(@$_, qw(-t 1 -f), $file, @options) } \@pgbench, \@ours;
	is("$ours->{status} $theirs->{status}", "$status $status", "$name: both fail");
	like($ours->{err}, qr/^\Q$file\E:$line: .*$message/, "$name: message");
	return;
}

sub expressions_agree
{
	my ($name, $expressions, @options) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my $text = join '', map {
		"\\set v $_\n" . see("'" . s/:/?/gr . " gives :v'")
	} @$expressions;
	return agree($name, scalar @$expressions, '-f', script($text), @options);
}

# Every text made by putting each of the values in the place of each %s
sub combinations
{
	my ($patterns, @values) = @_;
	return map {
		my $pattern = $_;
		$pattern =~ /%s/
		  ? combinations([ map { $pattern =~ s/%s/$_/r } @values ], @values)
		  : $pattern
	} @$patterns;
}

my ($min, $max) = qw(-9223372036854775808 9223372036854775807);
my @comparisons = qw(= <> != < <= > >=);
my @integer_operators = ('+', '-', '*', '/', '%', '&', '|', '#', '<<', '>>');

expressions_agree('each operator on each kind of number',
	[ combinations([ map { "%s $_ %s" } @integer_operators[ 0 .. 7 ], @comparisons ],
			qw(7 -3 -1 2.5 -1.5 NULL)),
		combinations([ '%s << 3', '%s >> 1', '1 << 63', '- %s', '+ %s', '~ %s' ],
			qw(0 7 -3 2.5 NULL)) ]);
expressions_agree('precedence',
	[ combinations(['(1000 %s 3) + 0'], @integer_operators),
		(grep { !/(<<|>>) 3 [-\/%]|[\/%] 3 [\/%]/ }
			  combinations(['1001 %s 3 %s 2'], @integer_operators)),
		'1001 / 7 / 2', '1001 % 7 % 4', '1001 / 7 % 4', '1001 << 3 - 2',
		combinations([ '~ 5 %s 2', '- 5 %s 2', '5 %s 2 = 7', '7 < 5 %s 2' ],
			@integer_operators),
		combinations([ 'NOT true %s false', 'true %s false %s false', 'false %s true %s true' ],
			qw(AND OR)),
		'NOT 1 = 2', 'NOT NULL IS NULL', '1 = 2 IS FALSE', '1 + NULL ISNULL',
		'2 * (3 + 4)', '2 - - 2', '2--2', '- - 2' ]);
expressions_agree('logic',
	[ combinations([ '%s AND %s', '%s or %s', 'Not %s', '%s IS %s', '%s is not %s' ],
			qw(true FALSE null)),
		combinations([ '%s ISNULL', '%s NOTNULL', '%s IS TRUE', '%s IS NOT FALSE',
				'CASE WHEN %s THEN 1 END', 'case when %s then 1 when %s then 2.5 else true end' ],
			qw(0 1 0.0 0.1 true false NULL)),
		'false AND 1 / 0', 'true OR :unset', 'NULL AND 1 / 0',
		'CASE WHEN true THEN 1 WHEN 1 / 0 THEN 2 ELSE 1 / 0 END',
		'CASE WHEN CASE WHEN 0 THEN 1 END THEN 2 ELSE 3 END + 1' ]);
expressions_agree('functions',
	[ combinations(
			[ (map { "$_(%s)" } qw(abs ABS debug double int exp ln sqrt least greatest)),
				(map { "$_(%s, %s)" } qw(least greatest pow power)), 'mod(%s, 4)' ],
			qw(0 9 -4 0.5 1.5 2.5 -2.5 NULL)),
		'pi()', 'least(' . join(', ', reverse 1 .. 16) . ')', 'greatest(1, 3, 2.0) / 2' ]);
expressions_agree('the edges of numbers',
	[ $min, $max, "$min % -1", "$max / -1", "$min + $max", "$max + 1.0", "$min / 1",
		"int($min + 0.0)", '007', '1.', '.5', '1e3', '1.5E-3', '.1e+2', '1e15', '1e14 + 0.5',
		'1.0 / 3', '1e308 * 10', '1 / 0.0', '-1 / 0.0', '0.0 / 0', '-0.0', '0.0 * -1',
		combinations([ '%s < %s', '%s >= %s', '%s = %s', 'least(%s, %s)', 'greatest(%s, %s)' ],
			'1.0', 'sqrt(-1)') ]);
expressions_agree('hashes',
	[ combinations([ map { ("$_(%s)", "$_(%s, %s)") } qw(hash hash_murmur2 hash_fnv1a) ],
			0, 1, -1, 2.5, $min, $max),
		map { combinations([ "permute(%s, $_)", "permute(%s, $_, %s)" ], 0, 5, -1, $max) }
		  1, 2, 3, 16, 17, 1000003, $max ],
	-D => 'default_seed=77');

my @texts = (qw(12 +12 -12 1.50 1e2 .5 t TRUE ye on f N of OFF null NaN -inf), ' 3', $min);
expressions_agree('variables given as text',
	[ (map { ":v$_" } 0 .. $#texts), qw(:scale :client_id :random_seed) ],
	map { (-D => "v$_=$texts[$_]") } 0 .. $#texts);

for my $call ('random(1, 10)', 'random(-5, 1000000000000)', 'random(3, 3) + random(0, 1023)',
	"random(1, $max)", 'random(1.5, 9.5)',
	(map { "random_exponential(-3, 100000, $_)" } 0.01, 3, 50),
	(map { "random_gaussian(-3, 100000, $_)" } 2, 7.5),
	(map { "random_zipfian(-3, 100000, $_)" } 1.001, 1.5, 1000),
	'random_zipfian(1, 1, 2) + random_gaussian(1, 1, 2) + random_exponential(1, 1, 2) + random(1, 99)',
	'random(1, 9) > random(1, 9)')
{
	agree("the stream of $call", 600, qw(-c 3 -t 200 -f), script("\\set v $call\n" . see("':v'")));
}

for my $protocol (@protocols)
{
	agree("$protocol: variables, \\gset and branches", 2 * 30 * 4,
		qw(-c 2 -t 30 -M), $protocol, -D => 'count=0', -f => script(<<"END"));
\\set count :count + 1
\\set lot random(1, 5)
SELECT :lot::int * 2 AS twice, :lot::int > 2 AS "High", 1.50 AS real \\gset
SELECT :twice::int + :count::int AS sum;
\\gset my_
SELECT n AS last FROM generate_series(1, :lot::int) n \\aset
SELECT 0 AS last WHERE false \\aset
\\if :lot = 1
	@{[ see("'one'") ]}
\\elif :High
	\\if :lot % 2
	\\elif :lot = 4
		\\set last -:last
	\\else
		SELECT 1 / 0;
	\\endif
	@{[ see("'high'") ]}
\\elif NULL
	\\set last 1 / 0
\\ELSE
	@{[ see("'two'") ]}
\\endif
\\set real :real * :my_sum
@{[ map { see("(:$_)::text") } qw(real last twice) ]}
END

	agree("$protocol: quotes and comments", 13, -M => $protocol, -f => script(<<'END'));
-- A comment; with a 'quote and a \command
INSERT INTO seen (what) VALUES ('a;b'), ('it''s \'), (E'\';\\'), ('--'), ('/*');
INSERT INTO seen (what) -- here's one; too
  SELECT "a;""\b" /* one; /* two's */ \x */ FROM (SELECT 2*/**/3) t ("a;""\b");
INSERT INTO seen (what) VALUES ($$;'\$$), ($a$ $$; $b$a$), ($A$;$a$;$A$);
INSERT INTO seen (what) SELECT a$b$ FROM (SELECT date'2009-01-02') t (a$b$);;
/* nothing but a comment */
\set größe \
  1 + \
  2
\sleep 1 \
  us
INSERT INTO seen (what) VALUES (:größe::int::text || (ARRAY[1, 2, 3])[2\:3]::text)
\set x 4
CREATE OR REPLACE RULE twice AS ON UPDATE TO seen DO ALSO (SELECT 1; SELECT 2);
INSERT INTO seen (what) VALUES ('12:30'); INSERT INTO seen (what) VALUES (:x)
END
}

agree('simple: substitution, and statements joined by \;', 5, -f => script(<<'END'));
\set a 1
\set ab 2
INSERT INTO seen (what) VALUES (':a :ab :abc ::a :::a :a:a :1 :');
\; SELECT 1 AS a \; SELECT 5 AS ab \gset
INSERT INTO seen (what) VALUES (':a :ab') \; INSERT INTO seen (what) VALUES (current_query());
SELECT 6 AS a \; SELECT 7 AS ab, NULL AS abc \; SET work_mem = '5MB' \aset
INSERT INTO seen (what) VALUES (':a :ab <:abc>');
INSERT INTO seen (what) VALUES (current_query());
END

for my $protocol (qw(extended prepared))
{
	agree("$protocol: parameters", 4, qw(-t 2 -M), $protocol, -D => "text=it's", -f => script(
		see(':unset')
		  . see(':text || current_query() || (SELECT count(*) FROM pg_prepared_statements)')));

	# Statements between two syncs share a transaction.
	my $same = see("(SELECT count(*) FROM seen WHERE xmin = pg_current_xact_id()::xid)");
	agree("$protocol: pipelines", 3 * 5, qw(-t 3 -M), $protocol, -f => script(
		"\\startpipeline\n$same$same\\syncpipeline\n\\sleep 1ms\n$same\\if true\n$same\\endif\n"
		  . "\\endpipeline\n\\startpipeline\n\\endpipeline\n$same"));
}

# A conflict undoes its transaction, skips the rest of the script, and no more.
for my $code (qw(serialization_failure deadlock_detected))
{
	my $conflict = "\\if :n % 2\nDO 'BEGIN RAISE $code; END';\n\\endif\n";
	my ($first, $rest) = (see(':n'), see('-:n::int'));

	agree("$_: $code", 4, qw(-t 4 -D n=0 -M), $_, -f => script("\\set n :n + 1\nBEGIN;\n$first${conflict}END;\n$rest"))
	  for @protocols;
	agree("$_: $code in a pipeline", 4, qw(-t 4 -D n=0 -M), $_, -f => script(
		"\\set n :n + 1\n\\startpipeline\nBEGIN;\n$first$conflict${rest}END;\n\\endpipeline\n"))
	  for qw(extended prepared);
}

# More is sent, and returned, than the sockets hold.
agree('a long pipeline', 1, qw(-M prepared -D), 'wide=' . 'x' x 10000, -f => script(
	"\\startpipeline\n" . "SELECT :wide;\n" x 300 . see(1) . "\\endpipeline\n"));

# A sleep is never short, however slow the machine.
is_deeply(
	agree('\sleep', 1, -f => script(
		"SELECT now() AS start \\gset\n\\set n 20\n\\sleep :n ms\n\\sleep 20000us\n"
		  . "\\sleep 20 MS\n\\sleep 0\n\\sleep 0 s\n"
		  . see("now() >= timestamptz ':start' + '60 ms'"))),
	['[true]'], '... lasts as long as it says');

# The choice of scripts has a stream of its own, which is not pgbench's.
my @weighted = map { (-f => script(see($_)) . "\@$_") } 1, 0, 3, 6;
for my $tool (\@pgbench, \@ours)
{
	my %count = map { ("[$_]" => 0) } 0, 1, 3, 6;
	my $chi_square = 0;
	$count{$_}++ for @{ observe($tool, qw(-c 2 -t 1000), @weighted)->{seen} };
	$chi_square += ($count{"[$_]"} - 200 * $_)**2 / (200 * $_) for 1, 3, 6;
	cmp_ok($chi_square, '<', 13.8, 'scripts run as often as their weights say (p = 0.001)');
	is($count{'[0]'}, 0, '... and never at weight 0');
}
is(observe(\@ours, -f => script("\\sleep 1 us\n"))->{status}, 0, 'a script may only pause');

{
	local @ENV{ keys %client_env } = values %client_env;
	must_run($pgbench[0], qw(--initialize --quiet));
}
for ([ 'tpcb-like', 'simple' ], [ 'simple-update', 'prepared' ])
{
	my ($name, $protocol) = @$_;
	my $file = script(run($pgbench[0], "--show-script=$name")->{err});
	my ($theirs, $ours) = map {
		observe(@$_, qw(-c 2 -t 50 -M), $protocol);
		ask($server, 'WITH gone AS (DELETE FROM pgbench_history RETURNING *)
			SELECT tid, bid, aid, delta FROM gone ORDER BY 1, 2, 3, 4;');
	} [ \@pgbench, -b => $name ], [ \@ours, -f => $file ];
	is_deeply([ $ours, scalar split /\n/, $ours ], [ $theirs, 100 ], "$name writes the same history");
}

for (
	[ '1 / 0', 'division by zero' ], [ 'mod(1, 0)', 'division by zero' ],
	(map { [ $_, 'out of range' ] } "$max + 1", "$min - 1", "$max * 2", "$min / -1", "-($min)",
		'int(1e19)', 'int(sqrt(-1))', 'random_gaussian(1, 9, 1.9)',
		'random_exponential(1, 9, 0)', 'random_zipfian(1, 9, 1)', 'random_zipfian(1, 9, 1001)'),
	[ 'random(2, 1)', 'empty' ], [ "random(0, $max)", 'too large' ],
	[ 'permute(1, 0)', 'size' ], [ ':unset', '"unset" is not set' ],
	[ ':word', 'not a number' ], [ ':huge', 'not a number' ], [ ':vast', 'not a number' ],
	(map { [ $_, 'cannot be used as' ] } 'true + 1', 'true = true', 'NOT 1', '1 AND true',
		'false OR 0.5', 'sqrt(true)'))
{
	both_fail(2, "SELECT 1;\n\\set v $_->[0]\n", 2, $_->[1],
		map { (-D => $_) } 'word=o', "huge=${max}0", 'vast=1e999');
}
both_fail(2, "SELECT 1;\n\nSELECT\n1 / 0;\nSELECT 2;", 3, 'division by zero', -M => $_) for @protocols;
both_fail(2, "\nSELEC 1;", 2, 'syntax error', -M => 'prepared');
both_fail(2, "SELECT 1 AS a WHERE false \\gset", 1, 'one row, and got 0');
both_fail(2, "VALUES (1), (2) \\gset", 1, 'one row, and got 2');
both_fail(2, "SELECT 1 AS a \\; RESET ALL \\gset", 1, 'one row, and got 0');
both_fail(2, "COPY seen FROM STDIN;", 1, 'no rows to send');
both_fail(2, "BEGIN;", 1, 'transaction or pipeline open');
both_fail(2, "SELECT pg_terminate_backend(pg_backend_pid());", 1, 'terminating connection');
both_fail(2, "\\startpipeline\nSELECT 1;\n\\endpipeline", 1, 'another protocol');
both_fail(2, @$_, -M => 'extended')
  for [ "\\startpipeline\nSELECT 1 / 0;\nSELECT 1;\n\\endpipeline", 4, 'division by zero' ],
  [ "\\startpipeline\nSELECT 1 AS a \\gset\n\\endpipeline", 2, 'in a pipeline' ],
  [ "\\startpipeline\n\\startpipeline\nSELECT 1;", 2, 'already open' ],
  [ "\\startpipeline\nSELECT 1;", 2, 'pipeline open' ],
  [ "SELECT 1;\n\\endpipeline", 2, 'no pipeline' ];

for (
	(map { [ "\\set v $_", 'syntax error' ] } '', '1 +', '(1', '1 2', '1 < 2 < 3', 'CASE END', 'x',
		'9223372036854775808'),
	(map { [ "\\set v $_", 'out of range' ] } "${max}0", '1e999'),
	[ '\set v 1;', 'cannot hold ";"' ], [ '\set v nope(1)', 'no function nope' ],
	[ '\set v abs(1, 2)', 'cannot take 2' ], [ '\set v hash()', 'cannot take 0' ],
	[ '\setrandom v 1 2', 'no command' ],
	(map { [ "\\sleep $_", 'whole number' ] } '1 h', '1.5', 'ms', '1ms s'),
	[ '\if true', 'no \\\\endif' ], [ "\\if true\n\\else\nSELECT 1;", 'no \\\\endif' ],
	map { [ $_, 'syntax error' ] } '\else', '\endif', '\elif true', '\gset', '\sleep')
{
	both_fail(1, "SELECT 'a\nb';\n\\set v 1 \\\n + 1\n$_->[0]\nSELECT 1;\n", 5, $_->[1]);
}

# The rest is through the command itself.
my @run = ('run', $prefix, qw(--no-relink --round 50ms --budget 1ms));

sub measure { return pgdyno_json(@run, '--json', @_)->{cells}[0] }

# This divides by zero unless it is read as it was written.
my $text = "\\set a 1 + \\\n 2\nSELECT 1 / (:a = 3 AND '\x{e9}\n' = U&'\\00e9\\000a')::int";
my %saved = (
	'no final newline' => encode('UTF-8', $text),
	'CRLF' => encode('UTF-8', "$text;\n" =~ s/\n/\r\n/gr),
	'a BOM' => encode('UTF-8', "\x{feff}$text;\n"),
	'UTF-16' => encode('UTF-16', "$text;\n"),
	'Windows-1252' => encode('cp1252', "$text;\n"));
is(observe(\@ours, -f => script($saved{$_}))->{status}, 0, "a file saved with $_")
  for sort keys %saved;
for my $driver (qw(pgdyno pgbench))
{
	my $cell = measure('--driver', $driver, '--script', 'builtin:select-only@2',
		map { ('--script', script($_)) } @saved{ sort keys %saved });
	is($cell->{driver}, $driver, "$driver runs them all, beside a built-in script");
	cmp_ok($cell->{metrics}{transactions}, '>', 0, '... and counts transactions');

	my $conflict = "DO 'BEGIN RAISE serialization_failure; END';\n";
	fails_like([ @run, '--driver', $driver, '--script', script($conflict) ],
		1, qr/every transaction failed with a serialization/, "$driver: a serialization error is no speed");

	# Each client's every third transaction fails.
	my $result = pgdyno_json(@run, qw(--json -D n=0 --driver), $driver, '--script',
		script("\\set n :n + 1\nBEGIN;\n\\if :n % 3 = 0\n$conflict\\endif\nEND;"));
	my ($good, $failed) = @{ $result->{cells}[0]{metrics} }{qw(transactions failed_transactions)};
	ok($failed > 0 && abs($good - 2 * $failed) <= 2, "$driver: failures are counted apart") or diag "$good, $failed";
	ok((grep { $_->{kind} eq 'failures' } @{ $result->{warnings} }), '... with a warning');
}

my $cell = measure('--script', script("\\setshell a echo 3\nSELECT 1 / (:a = :b)::int;"), qw(-D b=3));
is($cell->{driver}, 'pgbench', '\setshell goes to pgbench');
like($cell->{reason}, qr/uses the shell/, '... with a note');

my $broken = script("\xef\xbb\xbfSELECT 1;\r\n\r\n\\set a (1\r\n");
fails_like([ @run, '--script', $broken ], 2, qr/\Q$broken\E:3: syntax error/, 'a syntax error');

finish($server);
done_testing();
