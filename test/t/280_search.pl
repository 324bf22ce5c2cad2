# pgdyno search, on servers with known faults. It is interrupted once it has
# found them, so no test depends on how much fits into a budget.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoReport;
use DynoTest;
use Test::More;

my $stock = build_prefix('stock');
my $home = new_home();
chdir temp_dir();

sub search_until
{
	my ($patterns, @args) = @_;
	my $job = start($PGDYNO, 'search', @args, qw(--accept-minor --budget 1h));
	for my $pattern (@$patterns)
	{
		wait_until("it finds $pattern", sub { $job->{err} =~ $pattern or $job->{harness}->pumpable ? 0 : die "pgdyno has ended:\n$job->{err}" });
	}
	$job->{harness}->signal('INT');
	finish($job);
	return pgdyno_json('search', @args, qw(--accept-minor --budget 1ms --json));
}

sub subject_of
{
	my ($finding) = @_;
	return slurp("$finding->{directory}/mail.txt") =~ s/\n\n.*//sr =~ s/\s+/ /gr;
}

spew('mine/notes.txt', 'mine');
fails_like([ 'search', $stock, $stock, qw(-o mine) ], 2, qr/"mine" is not empty/, "a directory of the user's");
fails_like([ 'search', $stock, $stock, qw(--seed x) ], 2, qr/is not a number/, 'a bad seed');

my $result = pgdyno_json('search', $stock, $stock, qw(--accept-minor --budget 4s --json));
cmp_ok($result->{tried}{planned}, '>=', 0.7 * $result->{tried}{statements}, 'most generated statements are valid');
is_deeply([ $result->{tried}{changed_plans}, @{ $result->{findings} } ], [0], 'a build does not differ from itself');

my $data = temp_dir();
must_run('cp', '-R', (map { "$TOP/$_" } qw(bench config contrib html patches)), $data);
local $ENV{PGDYNO_DATADIR} = $data;

# The real grammar would take minutes to get to a given fault. This one has
# only these statements, and calls only functions of bytea and bigint.
sub generate_only
{
	my (@statements) = @_;
	my $grammar = slurp("$TOP/bench/search/sql.grammar") =~ s/^statement:/unused:/mr =~ s/(^|<)((?:value|type|constant|argument)_)/$1unused_$2/gmr;
	$grammar .= join "\n\t", 'statement:', @statements;
	return spew("$data/bench/search/sql.grammar", "$grammar\nvalue_bytea:\n\tmd5(g::text)\nvalue_int8:\n\tg % 8\n");
}

generate_only('20* SELECT <number>', 'SELECT x.s, <number> FROM <table> x WHERE x.id = <number> AND x.id <> 77777');
my @sides = ($stock, $stock, map { ('--set-b', "enable_$_=off") } qw(indexscan indexonlyscan bitmapscan));
$result = search_until([qr/\(slower\)/], @sides, qw(-o found));
my $finding = $result->{findings}[0];
has_fields($result, 'sides seed budget tried scripts script_batches call_batches is_patch compares_only_reaching reached reached_blocks crashes_of_a waiting findings', 'a search');
has_fields($finding, 'verdict speed_ratio low high directory folder value_before value_after rounds result origin similar like symptoms setup_sql query_sql plans plan_diff', 'a finding');
is(store_query(q{SELECT count(*) FROM result WHERE kind = 'search'}), 2, 'an interrupted search is resumed');
like($result->{scripts}, qr/^PostgreSQL 18/, 'it has read the regression scripts');
is_deeply([ sort map { s{.*/}{}r } glob "$finding->{directory}/*" ], [qw(mail.txt plans.diff query.sql setup.sql workload.ini)], 'a finding has a folder');
like(slurp("$finding->{directory}/plans.diff"), qr/^- .*Index.*^\+ .*Seq Scan|^\+ .*Seq Scan.*^- .*Index/ms, '... with the plans');
like("@{ $finding->{symptoms} }", qr/index/i, '... and their difference in short');
unlike($finding->{query_sql}, qr/77777/, '... and a reduced query');
unlike(slurp("$finding->{directory}/mail.txt"), qr/\Q$stock\E|^.{73}/m, '... and a mail with no local path or long line');
like(subject_of($finding), qr/is slower on .*enable_indexscan=off.* than on /, '... whose subject has the settings of B');
is(pgdyno_json('compare', @sides, qw(--round 20ms --json -w), $finding->{directory})->{cells}[0]{verdict}, 'slower', '... which compare takes');
is_deeply([ servers_in($home) ], [], 'no server is left');

sub first_in
{
	my ($function, $code) = @_;
	return s/^($function\([^;{]*\{.*?\n\n)/$1\t$code\n/ms;
}

my $patch = make_patch(
	'src/backend/utils/adt/int.c' => sub { first_in('int4larger', 'PG_RETURN_INT32(Max(arg1, arg2) | 1);') && first_in('int2recv', 'buf->cursor += 0;') },
	'src/backend/utils/adt/varlena.c' => sub {
		first_in('text_right', qq{if (n == 987654321)\n\t{\n\t\tn = 0;\n\t}\n\tif (n > 0)\n\t{\n\t\telog(ERROR, "planted fault");\n\t}})
		  && first_in('byteaGetBit', 'pg_usleep(20);')
		  && first_in('replace_text', 'if (MyBackendType == B_BACKEND) raise(SIGKILL);');
	});
generate_only('99* SELECT <number>', map { "SELECT $_ FROM t1" } 'max(id * 2)', 'right(s, <1..9>)', q{replace(s, '1', '') || 'x'});
$result = search_until([ qr/\(different rows\)/, qr/\(fails\)/, qr/\(crashes\)/, qr/get_bit/ ], 'stock', "stock+$patch");
my %by_verdict = map { $_->{verdict} => $_ } @{ $result->{findings} };
like($by_verdict{'different rows'}{query_sql}, qr/\bmax\b/i, 'other rows are a finding');
like("$by_verdict{fails}{error}: $by_verdict{fails}{query_sql}", qr/^planted fault: .*\bright\b/i, '... and so is an internal error');
like("$by_verdict{crashes}{error}: $by_verdict{crashes}{query_sql}", qr/signal 9.*\breplace\b/i, '... and a crash');
is(subject_of($by_verdict{crashes}), 'Subject: A statement crashes on stock with planted.patch but not on stock', "a mail's subject names the patch");
is(scalar(grep { $_->{verdict} eq 'fails' } @{ $result->{findings} }), 1, 'leads with one cause make one finding');
ok((grep { $_->{verdict} eq 'slower' && $_->{query_sql} =~ /get_bit/ } @{ $result->{findings} }), 'a function that only the catalog names is tried');
my $report = must_pgdyno('report') =~ s/\s+/ /gr;
like($report, qr/B fails \(planted fault\), and A does not\./, 'the report gives the error in a whole sentence');
like($report, qr/Changed functions that some statement ran: 4 of 5\. No statement ran int2recv\./, 'the report names a changed function that nothing ran');
like($report, qr{Blocks with changed lines that some statement ran: 1 of 2\. No statement ran src/backend/utils/adt/varlena\.c:\d+\.}, '... and a block');
reports_ok('search');

generate_only('9* SELECT <number>', q{SELECT replace(s, '1', ''), <number> FROM t1});
my ($crash) = @{ search_until([qr/A crashed/], "stock+$patch", 'stock')->{crashes_of_a} };
has_fields($crash, 'query_sql setup_sql error b_crashes_too', 'a crash of A');
like(must_pgdyno('report') =~ s/\s+/ /gr, qr/Only A crashed on this one \(terminated by signal 9[^)]*\): SELECT replace/, '... is reported');

done_testing();
